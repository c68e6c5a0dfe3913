// SPDX-License-Identifier: GPL-2.0-or-later
// What a reader sees of a report, and a runner for checks of it.
"use strict";
const assert = require("assert").strict;
const { execFileSync } = require("child_process");

const Browser = process.env.BROWSER === "firefox" ? require("./firefox.js").Firefox
	: require("./chromium.js").Chromium;

// As in report/html/page/timeline_canvas.js.
const ROW_HEIGHT = 24, RULER_HEIGHT = 24, NAMES_WIDTH = 180, PEAKS_WIDTH = 56;
const NARROW = 600, NAMES_SHARE = 0.3;

function wlsynth(...words) {
	return execFileSync(process.argv[2], words, { stdio: "pipe", maxBuffer: 1 << 28 });
}

function reportJson(...words) {
	return JSON.parse(wlsynth("report", "--json", ...words));
}

/** Whether a duration as the page writes it is `ns`, to the digits that it has. */
function assertDuration(text, ns) {
	const [, whole, fraction = "", unit] = text.replace(/,/g, "").match(/^(\d+)\.?(\d*) (\S+)$/);
	const scale = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 }[unit] / 10 ** fraction.length;

	assert.ok(Math.abs((whole + fraction) * scale - ns) <= scale / 2, `${text} is not ${ns} ns`);
}

class Page extends Browser {
	/** Waits until what an event set off has been painted. */
	settle() {
		return this.run(async () => {
			for (let frame = 0; frame < 3; frame++)
				await new Promise(requestAnimationFrame);
		});
	}

	click(point) {
		return this.drag(point, point);
	}

	/** Reports on a trace, and opens that. */
	show(...words) {
		wlsynth("report", "--html", "-o", "page.html", ...words);
		return this.open("page.html");
	}

	texts(selector) {
		return this.run(all => [...document.querySelectorAll(all)].map(node => node.textContent),
			selector);
	}

	async text(selector) {
		return (await this.texts(selector)).join("\n");
	}

	/** The text of each cell of the table of this name. */
	rows(name) {
		return this.run(label => [...document.querySelectorAll(`[aria-label="${label}"] tbody tr`)]
			.map(row => [...row.cells].map(cell => cell.matches(".chart") ? "" : cell.innerText)),
		name);
	}

	focus(selector) {
		return this.run(one => document.querySelector(one).focus(), selector);
	}

	/** The texts in each of the graph's nodes or edges. */
	graphLabels(kind) {
		return this.run(name => [...document.querySelectorAll(`.graph .${name}`)]
			.map(node => [...node.querySelectorAll("text")].map(text => text.textContent)), kind);
	}

	/** The seconds that the timeline has in view. */
	async view() {
		return (await this.text("#timeline code")).match(/[\d.]+/g).map(Number);
	}

	/** The place in the window of a row of the timeline, a share of the way across. */
	async place(row, share, down = 0.75) {
		const box = await this.run(() => {
			const frame = document.querySelector(".timeline");

			frame.scrollIntoView({ block: "center" });
			return frame.querySelector("canvas").getBoundingClientRect().toJSON();
		});
		const left = Math.min(NAMES_WIDTH, Math.round(NAMES_SHARE * box.width));
		const right = box.width < NARROW ? 0 : PEAKS_WIDTH;
		const x = Math.floor(left + share * (box.width - left - right));
		const y = RULER_HEIGHT + (row + down) * ROW_HEIGHT;

		await this.settle();
		return { x: box.x + x, y: box.y + y, inCanvas: [x, y] };
	}

	/** The name of the colour that is painted there, or nothing if the canvas is clear. */
	async colourAt(row, share, down) {
		return this.run(([x, y]) => {
			const { data } = document.querySelector(".timeline canvas").getContext("2d")
				.getImageData(x, y, 1, 1);
			const hex = [...data.slice(0, 3)].map(byte => byte.toString(16).padStart(2, "0"));
			const theme = getComputedStyle(document.documentElement);

			return ["run", "runqueue", "preempt", "io", "lane", "text"]
				.find(name => theme.getPropertyValue(`--${name}`) === `#${hex.join("")}`);
		}, (await this.place(row, share, down)).inCanvas);
	}

	async tipAt(row, share) {
		await this.hover(await this.place(row, share));
		return this.tip();
	}

	tip() {
		return this.texts(".tip:not([hidden]) > *");
	}
}

/** Runs each check. In none may the page raise an error, or ask for more than itself. */
async function runChecks(checks) {
	const page = new Page("profile");

	try {
		await page.start();
		for (const [description, check] of Object.entries(checks)) {
			await check(page);
			assert.deepEqual(page.errors, []);
			if (page.requests)
				assert.equal(page.requests.length, 1);
			console.log(`ok: ${description}`);
		}
	} catch (error) {
		console.error("FAILED:", error, page.errors);
		process.exitCode = 1;
	}
	await page.stop();
}

module.exports = { assertDuration, reportJson, runChecks, wlsynth };
