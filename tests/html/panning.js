// SPDX-License-Identifier: GPL-2.0-or-later
// panning.js WLSYNTH: drags the timeline of trace.bin, and prints what a frame's script takes.
"use strict";
const { runChecks } = require("./page.js");

const FRAMES = 60, STEP = 6;

runChecks({
	async [process.env.BROWSER](page) {
		await page.resize(1600, 1200);
		await page.show("trace.bin");
		await page.focus(".timeline");
		await page.press("Enter", "+", "Escape");
		const { x, y } = await page.place(3, 0.8);

		await page.run(() => {
			const request = window.requestAnimationFrame, replace = history.replaceState;

			Object.assign(window, { times: [], rewrites: 0 });
			history.replaceState = (...values) =>
				++window.rewrites && replace.apply(history, values);
			window.requestAnimationFrame = paint => request(() => {
				const start = performance.now();

				paint();
				if (`${paint}`.includes("paint"))
					window.times.push(performance.now() - start);
			});
		});
		await page.drag(...Array.from({ length: FRAMES + 1 }, (_, i) => ({ x: x - STEP * i, y })));
		const [times, rewrites] = await page.run(() =>
			[window.times.sort((a, b) => a - b), window.rewrites]);

		console.log(`${times.length} frames: median ${times[times.length >> 1].toFixed(1)} ms, ` +
			`longest ${times.pop().toFixed(1)} ms, ${rewrites} rewrites of the URL`);
	},
});
