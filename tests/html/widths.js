// SPDX-License-Identifier: GPL-2.0-or-later
// widths.js WLSYNTH: checks finding, selecting and linking, on a phone, a laptop and a desktop.
"use strict";
const assert = require("assert").strict;
const { runChecks, wlsynth } = require("./page.js");
const fs = require("fs");

const ONE_ROUND = ["pipeline.bin", "--from", "500ms", "--to", "510ms"];
const GROUP_ROW = 1, WORKER_ROW = 2, FIRST_CPU_ROW = 6;

function box(page, selector) {
	return page.run(one => document.querySelector(one).getBoundingClientRect().toJSON(), selector);
}

async function activate(page, selector) {
	await page.focus(selector);
	await page.press("Enter");
	await page.settle();
}

async function assertNothingHidden(page) {
	assert.deepEqual(await page.run(() => [...document.querySelectorAll("td")]
		.filter(cell => cell.getBoundingClientRect().right > innerWidth)
		.map(cell => cell.textContent)), []);
	assert.ok(await page.run(() => document.documentElement.scrollWidth <= innerWidth));
}

async function assertExplained(page, pattern) {
	const [explanation, tip] = [await box(page, ".explanation"), await box(page, ".tip")];

	assert.match(await page.text(".explanation"), pattern);
	assert.ok(explanation.top >= (await box(page, "nav")).bottom && explanation.bottom < 800);
	assert.ok(tip.top >= explanation.bottom, "the tooltip covers the explanation");
}

const checks = {
	async "the longest burst and the slowest request open on themselves"(page) {
		await page.show("real.bin");
		const [request] = JSON.parse(await page.text("#data")).slowest;

		await activate(page, "[aria-label=Bursts] a");
		await assertExplained(page, /^The longest burst of .* of CPU time/);
		assert.match((await page.tip())[1], /^Running/);
		await activate(page, "[aria-label='Slowest requests'] a");
		for (let visit = 0; visit < 2; visit++) {
			const [from, to] = await page.view();

			await assertExplained(page, /^A request that began in .* took .* ran /);
			assert.ok(1e9 * from < request.at_ns && 1e9 * to > request.at_ns + request.latency_ns);
			assert.doesNotMatch((await page.tip())[1], /Asleep/);
			await page.reload();
		}
	},

	async "a search, a zoom and the menu keep the selection"(page) {
		const hash = () => page.run(() => location.hash);

		await page.show(...ONE_ROUND);
		await page.click(await page.place(WORKER_ROW, 0.05));
		const before = await hash();

		await page.focus("#timeline input");
		await page.press(..."sink?");
		assert.equal(await page.text("#timeline .note[role=status]:not([hidden])"),
			"No row matches.");
		await activate(page, "nav a[href='#stalls']");
		assert.equal(await hash(), before);
		await page.focus("#timeline .toolbar button");
		await page.press("Enter", "Enter");
		const [from, to] = await page.view();

		assert.ok(from <= 0.5005 && to >= 0.5005 && to - from < 0.002, `${from} to ${to}`);
		assert.match(await hash(), /row=thread-1&/);
	},

	async "the longest latency leads to its moment, which a URL keeps"(page) {
		await page.show("pipeline.bin");
		await activate(page, "[aria-label='Wake-up latency'] a");
		for (let visit = 0; visit < 2; visit++) {
			const frame = await box(page, ".timeline");

			assert.deepEqual(await page.view(), [0.001, 0.004]);
			assert.deepEqual((await page.tip()).slice(0, 2), ["worker 101", "Run queue 1.00 ms"]);
			assert.equal(await page.text(".explanation"), "worker 101, woken by source 100, " +
				"waited 1.00 ms for CPU 1, behind hog (untraced) 1.00 ms.");
			assert.ok(frame.top > 0 && frame.top < 800, `the timeline is at ${frame.top}`);
			await page.reload();
		}
	},

	async "the keyboard goes on from a click, and the URL follows"(page) {
		await page.show(...ONE_ROUND);
		await page.click(await page.place(WORKER_ROW, 0.35));
		await page.press("n");
		assert.deepEqual(await page.tip(), ["worker 101", "Preempted 1.00 ms", "from 0.504000 s"]);
		await page.press("+");
		const view = await page.view();

		await page.reload();
		assert.deepEqual(await page.view(), view);
		assert.equal((await page.tip())[1], "Preempted 1.00 ms");
	},

	async "a CPU's row has its threads and its neighbours"(page) {
		await page.show(...ONE_ROUND);
		assert.deepEqual((await page.tipAt(FIRST_CPU_ROW + 1, 0.25)).slice(0, 2),
			["CPU 1", "hog 77 (untraced) 1.00 ms"]);
		assert.equal((await page.tipAt(FIRST_CPU_ROW + 1, 0.35))[1], "worker 101 1.00 ms");
		assert.equal(await page.colourAt(FIRST_CPU_ROW + 1, 0.25), "preempt");
	},

	async "a folded group keeps its arrows, and a search finds any row"(page) {
		await page.show(...ONE_ROUND);
		await page.focus(".timeline");
		await page.press("ArrowDown", "Enter", "Escape");
		assert.equal(await page.colourAt(GROUP_ROW, 0.2, 0.1), "text");
		await page.focus("#timeline input");
		await page.press(..." SINK");
		assert.equal((await page.tipAt(0, 0.5))[0], "sink 103");
	},

	async "the timeline, its tooltips, the tables and the menu fit"(page, width) {
		await page.show(...ONE_ROUND);
		const [left, right] = [await page.place(0, 0), await page.place(0, 1)];

		assert.ok(right.x - left.x > 0.6 * Math.min(width, 1280), `${right.x - left.x} px of time`);
		for (const share of [0.01, 0.35, 0.99]) {
			await page.tipAt(WORKER_ROW, share);
			const tip = await box(page, ".tip");

			assert.ok(tip.left >= 0 && tip.right <= width && tip.width > 0, JSON.stringify(tip));
		}
		await page.show("real.bin");
		await assertNothingHidden(page);
		await activate(page, "nav a[href='#stalls']");
		assert.ok((await box(page, "#stalls h2")).top >= (await box(page, "nav")).bottom);
	},

	async "the share of a lifetime sorts, and edges have a key"(page) {
		await page.show("pipeline.bin");
		await activate(page, "[aria-label=Groups] th.chart button");
		await page.press("Enter");
		assert.deepEqual((await page.rows("Groups")).map(([name]) => name),
			["sink", "source", "worker"]);
		assert.match(await page.text("#graph .note"), /labelled with its mechanism.*“unknown”/);
	},

	async "two traces stand side by side, with their latencies"(page) {
		fs.writeFileSync("both.html", wlsynth("compare", "--html", "pipeline.bin", "hostile.bin"));
		await page.open("both.html");
		assert.ok((await page.texts("svg.tail text")).includes("hostile.bin"));
		assert.ok((await page.texts("td")).includes("</script><b>"));
		await assertNothingHidden(page);
	},
};

runChecks(Object.fromEntries([375, 1024, 1600].flatMap(width =>
	Object.entries(checks).map(([description, check]) => [`${description}, at ${width} px`,
		async page => {
			await page.resize(width, 800);
			await check(page, width);
		}]))));
