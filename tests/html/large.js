// SPDX-License-Identifier: GPL-2.0-or-later
// large.js WLSYNTH: checks the pages of traces that do not fit in one.
"use strict";
const assert = require("assert").strict;
const { assertDuration, reportJson, runChecks } = require("./page.js");

const THREADS = "#states .table:last-child";
const PAST_THE_CPUS = ["ArrowUp", "ArrowUp", "ArrowUp"];

async function assertSmallDocument(page) {
	assert.ok(await page.run(() => document.querySelectorAll("*").length) < 3000);
	assert.ok(await page.run(() => document.querySelector("canvas").height <= innerHeight));
}

runChecks({
	async "ten million activations are binned, and a bin holds what the JSON has for it"(page) {
		await page.open("long.html");
		assert.equal((await page.texts("header b"))[3], "10,000,000");
		assert.match(await page.text(".limits"), /summed in bins.*--from and --to/);
		await page.focus(".timeline");
		await page.press("Enter", "ArrowDown");
		const [name, running, waiting] = await page.tip();
		const { duration_ns: span, timeline } = JSON.parse(await page.text("#data"));
		const width = timeline.thread_bins.width_ns, from = Math.floor(span / 2 / width) * width;
		const [thread] = reportJson("long.bin", "--from", `${from / 1e9}`,
			"--to", `${(from + width) / 1e9}`).threads;
		const shown = [running, waiting].map(text => Number(text.match(/([\d.]+)%/)[1]));

		assert.equal(name, `listener ${thread.tid}`);
		// The JSON follows the CPU clock, which takes up to 0.9 µs from each wait here.
		const slack = 0.005 + 100 * 900 * thread.activations / width;

		assert.ok(Math.abs(shown[0] - 100 * thread.run_ns / width) < slack, running);
		assert.ok(Math.abs(shown[1] - 100 * thread.runqueue_ns / width) < slack, waiting);
	},

	async "the last of a thousand rows is reached, though only a screenful is drawn"(page) {
		await page.open("long.html");
		await page.focus(".timeline");
		await page.press("End", ...PAST_THE_CPUS, "Enter");
		await page.press("End", ...PAST_THE_CPUS);
		assert.equal((await page.tip())[0], "worker 1107");
		await page.press("Escape");
		assert.match((await page.tipAt(20, 0.5))[0], /^worker 1\d{3}$/);
		assert.notEqual(await page.colourAt(20, 0.5), undefined);
		await assertSmallDocument(page);
	},

	async "the --from and --to that the timeline offers give each slice"(page) {
		await page.open("long.html");
		await page.focus(".timeline");
		await page.press(..."++++++++");
		await page.show("long.bin", ...(await page.text("#timeline code")).split(" "));
		assert.deepEqual(await page.texts(".limits"), []);
		await page.focus(".timeline");
		await page.press("Enter", "ArrowDown", "n");
		assert.match((await page.tip())[1], /^(Running|Run queue|Asleep) [\d.]+ [µm]s/);
	},

	async "a long table is paged, sorted and filtered"(page) {
		await page.open("long.html");
		await page.focus(`${THREADS} .toolbar button:last-child`);
		await page.press("Enter");
		assert.equal(await page.text(`${THREADS} [role=status]`), "16–30 of 1,008");
		await page.focus(`${THREADS} th button`);
		await page.press("Enter", "Enter");
		assert.equal((await page.rows("Threads"))[0][0], "worker 1107");
		await page.focus(`${THREADS} input`);
		await page.press(..." listener 116");
		assert.deepEqual((await page.rows("Threads")).map(([name]) => name), ["listener 116"]);
	},

	async "of 20,000 threads the busiest are listed, and their group counts all"(page) {
		const handlers = reportJson("brief.bin").threads.filter(({ name }) => name === "handler");
		const busiest = handlers.reduce((a, b) => b.run_ns > a.run_ns ? b : a);

		await page.open("brief.html");
		const group = (await page.rows("Groups")).find(([name]) => name === "handler");

		assert.equal(group[2], "19,999");
		assertDuration(group[8], handlers.reduce((sum, thread) => sum + thread.io_ns, 0));
		assert.equal((await page.rows("Threads"))[1][0], `handler ${busiest.tid}`);
		assert.match(await page.text(".limits"), /18,000 less busy threads/);
		assert.match((await page.tipAt(0, 0.5)).join("\n"), /^handler ×19999\nRunning/);
		await assertSmallDocument(page);
	},

	async "in a tangled graph nothing overlaps, and long tables keep their heaviest rows"(page) {
		await page.open("tangle.html");
		const boxes = await page.run(() => [...document.querySelectorAll(".node rect, .edge text")]
			.map(node => node.getBoundingClientRect().toJSON()));
		const overlap = (a, b) =>
			a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

		assert.equal(boxes.length, 24 + 40);
		assert.ok(boxes.every(a => boxes.every(b => a === b || !overlap(a, b))));
		assert.match(await page.text("#graph"), /Only the 24 most active groups/);
		assert.match(await page.text("#states"), /leaves out 100 lesser rows/);
		assert.equal((await page.rows("Blocks"))[0][2], "600");
		const [, kept, omitted] = (await page.text("#blocks")).match(/of (\d+).*leaves out (\d+)/);

		assert.equal(Number(kept) + Number(omitted), 600);
		await assertSmallDocument(page);
	},
});
