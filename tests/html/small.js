// SPDX-License-Identifier: GPL-2.0-or-later
// small.js WLSYNTH: checks the pages of sample.c's traces, and of real.bin.
"use strict";
const assert = require("assert").strict;
const { assertDuration, reportJson, runChecks, wlsynth } = require("./page.js");

const STATE_KEYS = ["run_ns", "runqueue_ns", "preempt_ns", "io_ns", "sleep_ns"];
const ONE_ROUND = ["pipeline.bin", "--from", "500ms", "--to", "510ms"];
const SOURCE_ROW = 0, GROUP_ROW = 1, WORKER_ROW = 2;

async function assertThreadsAsInJson(page, ...words) {
	const { threads } = reportJson(...words);

	await page.show(...words);
	const rows = await page.rows("Threads");

	assert.equal(rows.length, threads.length);
	for (const thread of threads) {
		const row = rows.find(([name]) => name === `${thread.name} ${thread.tid}`);

		assert.equal(row[3], thread.activations.toLocaleString("en-US"));
		STATE_KEYS.forEach((key, i) => assertDuration(row[5 + i],
			thread[key] - (key === "preempt_ns" ? thread.stolen_ns ?? 0 : 0)));
	}
}

/** Adds up a lane as report/html/lanes.c writes it. */
function timeByState(base64) {
	const values = [0], sums = [0, 0, 0, 0];
	let scale = 1;

	for (const byte of Buffer.from(base64, "base64")) {
		values[values.length - 1] += (byte & 0x7f) * scale;
		scale = byte & 0x80 ? scale * 128 : 1;
		if (scale === 1)
			values.push(0);
	}
	for (let at = 0; at < values.length - 1; at += [3, 4, 2, 2][values[at] % 4])
		sums[values[at] % 4] += values[at + 1];
	return sums;
}

async function unfoldFirstRow(page, name) {
	await page.focus(`[aria-label="${name}"] td button`);
	await page.press("Enter");
	return page.texts(`[aria-label="${name}"] li`);
}

runChecks({
	async "the threads' times are those of the JSON, whole and narrowed"(page) {
		await assertThreadsAsInJson(page, "real.bin");
		await assertThreadsAsInJson(page, "real.bin", "--from", "1.2", "--to", "1.7");
		assert.deepEqual(await page.texts("h2"),
			["Who wakes whom", "Timeline", "Who delayed whom", "Time in each state",
				"Distributions"]);
	},

	async "a thread's waits for a CPU add up to what its timeline shows"(page) {
		await page.show("real.bin");
		const { threads, timeline } = JSON.parse(await page.text("#data"));
		const rows = await page.rows("Threads");

		threads.forEach(({ name, tid }, i) => {
			const row = rows.find(([label]) => label === `${name} ${tid}`);
			const sums = timeByState(timeline.stretches[i]);

			[1, 2].forEach(state => assertDuration(row[5 + state], sums[state]));
		});
	},

	async "the distributions are those that compare measures"(page) {
		const { groups } = JSON.parse(wlsynth("compare", "--json", "real.bin", "real.bin"));
		const { p50, p99, max } = groups.find(({ name }) => name === "render").a.latency_ns;

		await page.show("real.bin");
		const row = (await page.rows("Wake-up latency")).find(([name]) => name === "render");

		[p50, p99, max].forEach((ns, i) => assertDuration(row[3 + i], ns));
	},

	async "the headline, the graph, the groups and the histograms"(page) {
		await page.show(`${process.cwd()}/pipeline.bin`);
		assert.equal(await page.text("h1"), "pipeline.bin");
		assert.deepEqual(await page.texts("header b, .warning"), ["1.00 s", "4", "94.0%", "600"]);
		assert.deepEqual(await page.graphLabels("node"), [
			["source", "producer ×1", "20.0% CPU"],
			["worker", "stage ×2", "60.0% CPU"],
			["sink", "consumer ×1", "14.0% CPU"],
		]);
		assert.deepEqual(await page.graphLabels("edge"), [
			["futex 200/s", "queue_push", "→ queue_pop"],
			["pipe 100/s", "write_result", "→ read_result"],
		]);
		assert.deepEqual((await page.rows("Groups"))[0],
			["worker", "stage", "2", "400", "", "600 ms", "200 ms", "200 ms", "200 ms", "800 ms"]);
		assert.deepEqual(await page.texts("[aria-label=Bursts] tr:first-child rect title"),
			["1.00 ms to 1.33 ms: 200 (50.0%)", "1.78 ms to 2.37 ms: 200 (50.0%)"]);
	},

	async "the traced details, whose backtraces unfold from the keyboard"(page) {
		const waiting = ["queue_pop server.c:11", "/bin/server+0xabc "];
		const timed = ["100", "100/s", "300 ms", "3.00 ms"];
		const site = "queue_pop (server.c:11), from server+0xabc";
		const turnover = ["40", "10", "4.00 MB", "1.00 MB"];

		await page.show("pipeline.bin");
		assert.deepEqual(await page.rows("System calls"),
			[["futex", "worker 101", "queue_pop", ...timed]]);
		assert.deepEqual(await page.rows("Blocks"), [["queue_pop", "worker 101", ...timed]]);
		assert.deepEqual((await page.rows("Wake-ups"))[0],
			["source 100", "queue_push", "worker 101", "queue_pop", "futex", "100", "100/s"]);
		assert.deepEqual(await page.rows("Allocations"), [[site, ...turnover, "3.00 MB"]]);
		assert.deepEqual(await page.rows("Largest allocations"),
			[[site, "worker 101", "4.00 MB"]]);
		assert.deepEqual(await page.rows("Kernel caches"), [["futex", ...turnover]]);
		for (const name of ["System calls", "Blocks", "Allocations", "Largest allocations"])
			assert.deepEqual(await unfoldFirstRow(page, name), waiting);
		assert.deepEqual(await unfoldFirstRow(page, "Wake-ups"),
			["queue_push server.c:10", waiting[1], ...waiting]);
		assert.deepEqual(await unfoldFirstRow(page, "Blocks"), []);
	},

	async "--from and --to narrow every part"(page) {
		await page.show(...ONE_ROUND);
		assert.deepEqual(await page.texts("header b"), ["10.0 ms", "4", "94.0%", "6"]);
		assert.deepEqual(await page.view(), [0.5, 0.51]);
		assert.equal((await page.rows("Bursts"))[0][2], "4");
		assert.equal((await page.rows("System calls"))[0][3], "1");
	},

	async "each state is painted in its place, in light and in dark"(page) {
		const painted = [
			"lane", "lane", "runqueue", "run", "preempt", "run", "io", "run", "lane", "lane",
		];

		await page.show(...ONE_ROUND);
		// Only Chromium can be told which scheme to prefer.
		for (const scheme of page.prefer ? ["dark", "light"] : ["light"]) {
			await page.prefer?.(scheme);
			for (const [ms, colour] of painted.entries())
				assert.equal(await page.colourAt(WORKER_ROW, (ms + 0.3) / 10), colour);
		}
		assert.equal(await page.colourAt(GROUP_ROW, 0.2), "text", "no arrow for the wake-up");
	},

	async "tooltips tell of a slice, a sleep and a group"(page) {
		await page.show(...ONE_ROUND);
		assert.deepEqual(await page.tipAt(WORKER_ROW, 0.35), [
			"worker 101", "Running 1.00 ms on CPU 1", "Woken by source 100 (futex)",
			"from 0.503000 s",
		]);
		assert.equal((await page.tipAt(SOURCE_ROW, 0.02))[2], "Woken by a timer");
		assert.equal((await page.tipAt(SOURCE_ROW, 0.5))[1], "Asleep 7.50 ms");
		assert.deepEqual((await page.tipAt(GROUP_ROW, 0.65)).slice(0, 2),
			["worker ×2", "I/O 200%"]);
	},

	async "the timeline zooms, pans and steps from the keyboard"(page) {
		await page.show("pipeline.bin");
		await page.focus(".timeline");
		await page.press("+", "+");
		assert.deepEqual(await page.view(), [0.375, 0.625]);
		await page.press("ArrowRight");
		assert.deepEqual(await page.view(), [0.425, 0.675]);
		await page.press("0", "-", "ArrowLeft");
		assert.deepEqual(await page.view(), [0, 1]);
		await page.press("Escape", "ArrowDown", "ArrowDown", "n", "n", "n", "n", "p");
		assert.deepEqual(await page.tip(), ["worker 101", "Preempted 1.00 ms", "from 0.504000 s"]);
		await page.press("ArrowUp", "Enter", "ArrowDown");
		assert.equal((await page.tip())[0], "sink 103");
	},

	async "the timeline zooms about the pointer, and pans when dragged"(page) {
		await page.show("pipeline.bin");
		await page.controlWheel(await page.place(0, 0), -35);
		await page.controlWheel(await page.place(0, 0), -35);
		assert.deepEqual(await page.view(), [0, 0.5]);
		await page.drag(await page.place(0, 1 / 2), await page.place(0, 0));
		const [from, to] = await page.view();

		assert.ok(Math.abs(from - 0.25) < 0.002 && Math.abs(to - 0.75) < 0.002, `${from} ${to}`);
	},

	async "names that are markup stay text, and a damaged trace says so"(page) {
		const { blocks, machine } = reportJson("hostile.bin");

		await assertThreadsAsInJson(page, "hostile.bin");
		assert.deepEqual((await page.graphLabels("node")).map(([name]) => name),
			["</script><b>", "<!--<script>", "\"'\\&lt;?[1m??"]);
		assert.deepEqual(await unfoldFirstRow(page, "Blocks"),
			[`${blocks[0].function} </style><b>:11`, "<iframe src=x>+0xabc "]);
		assert.equal((await page.tipAt(SOURCE_ROW, 0.5))[0], "</script><b> 100");
		assert.ok((await page.text("header p")).includes(machine.kernel));
		assert.equal((await page.texts("script, img, iframe, td b")).length, 2);
		assert.equal(await page.run(() => document.title), "hostile.bin · wlsynth");
		assert.match(await page.text(".warning"), /incomplete.*\n.*lost 7 records/);
	},

	async "the policy lets in no other script, and nothing from another file"(page) {
		await page.show("pipeline.bin");
		const ran = await page.run(() => new Promise(resolve => {
			const image = document.body.appendChild(new Image());

			document.body.appendChild(document.createElement("script")).text = "document.ran = 1";
			image.onload = image.onerror = ({ type }) => resolve([Boolean(document.ran), type]);
			image.src = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";
		}));

		assert.deepEqual(ran, [false, "error"]);
		await page.show("pipeline.bin");
		page.errors.splice(0).forEach(text => assert.match(text, /Content.Security.Policy/));
	},

	async "a trace without threads says so"(page) {
		await page.show("empty.bin");
		assert.equal(await page.text("main"), "No thread was traced.");
	},
});
