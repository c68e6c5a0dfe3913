// SPDX-License-Identifier: GPL-2.0-or-later
// Histograms of bursts and wake-up latencies, by group, on logarithmic axes.
import { threadNamer } from "./data.js";
import { html, note, section, svg } from "./dom.js";
import { duration, integer, percent } from "./format.js";
import { burstMark } from "./marks.js";
import { markLink, momentLink } from "./moment.js";
import { numberColumn, table, textColumn } from "./table.js";

/**
 * @typedef {import("./data.js").Histogram} Histogram
 * @typedef {import("./data.js").Group} Group
 * @typedef {{low: number, high: number}} Decades powers of ten, of nanoseconds
 */

const PLOT_HEIGHT = 38;

/**
 * @param {Histogram[]} histograms
 * @returns {Decades}
 */
function decadesOf(histograms) {
	const used = histograms.filter(({ count }) => count);
	const lows = used.map(({ bars, bars_in_decade: n }) => bars.findIndex(Boolean) / n);
	const highs = used.map(({ bars, bars_in_decade: n }) => bars.length / n);

	return { low: Math.floor(Math.min(3, ...lows)), high: Math.ceil(Math.max(5, ...highs)) };
}

/**
 * @param {Decades} decades
 * @param {number} power
 */
function across({ low, high }, power) {
	return 100 * (power - low) / (high - low);
}

/**
 * @param {Decades} decades
 * @returns {{x: string, power: number}[]} without the ends, whose labels would not fit
 */
function innerDecades(decades) {
	return Array.from({ length: decades.high - decades.low - 1 }, (_, i) => decades.low + 1 + i)
		.map(power => ({ x: `${across(decades, power)}%`, power }));
}

/** @param {Decades} decades */
function decadeAxis(decades) {
	const marks = innerDecades(decades), every = Math.ceil(marks.length / 6);

	return svg("svg", { class: "plot", height: 14 }, ...marks.filter((_, i) => i % every === 0)
		.map(({ x, power }) =>
			svg("text", { x, y: 11 }, duration(10 ** power).replace(/\.0+/, ""))));
}

/**
 * @param {Histogram} histogram
 * @param {Decades} decades
 * @param {string} colour
 */
function plot({ bars, bars_in_decade: n, count }, decades, colour) {
	const tallest = Math.max(...bars), width = across(decades, decades.low + 1 / n);
	const grid = innerDecades(decades).map(({ x }) =>
		svg("line", { x1: x, x2: x, y1: 0, y2: PLOT_HEIGHT }));
	const rects = bars.flatMap((value, bar) => {
		const height = Math.max(PLOT_HEIGHT * value / tallest, 1.5);
		const range = [bar ? 10 ** (bar / n) : 0, 10 ** ((bar + 1) / n)].map(duration).join(" to ");
		const title = `${range}: ${integer(value)} (${percent(value, count)})`;
		const place = { x: `${across(decades, bar / n)}%`, y: PLOT_HEIGHT - height, height };

		return !value ? [] : svg("rect", { class: colour, width: `${0.88 * width}%`, ...place },
			svg("title", {}, title));
	});

	return svg("svg", { class: "plot", height: PLOT_HEIGHT, role: "img", "aria-label": "Bars" },
		...grid, ...rects);
}

/**
 * @param {Group} group
 * @param {"bursts" | "latencies"} key
 * @param {(id: number) => string} nameOf
 */
function longestLink(group, key, nameOf) {
	const text = duration(group[key].max), { longest_burst: burst, longest_latency: wait } = group;

	if (key === "latencies")
		return wait ? momentLink(text, wait.thread, wait.at_ns, wait.delay_ns) : text;
	return burst.length_ns ? markLink(text, burstMark(group, nameOf)) : text;
}

/**
 * @param {string} title
 * @param {Group[]} groups
 * @param {"bursts" | "latencies"} key
 * @param {string} colour
 * @param {(id: number) => string} nameOf
 */
function histogramTable(title, groups, key, colour, nameOf) {
	const rows = groups.filter(group => group[key].count);
	const decades = decadesOf(rows.map(group => group[key]));

	return [html("h3", {}, title), table(title, rows, [
		textColumn("Group", row => row.name),
		{ title: decadeAxis(decades), kind: "chart", show: row => plot(row[key], decades, colour) },
		numberColumn("Count", row => row[key].count),
		numberColumn("Median", row => row[key].p50, duration),
		numberColumn("99%", row => row[key].p99, duration),
		{
			title: "Longest", kind: "number", value: row => row[key].max,
			show: row => longestLink(row, key, nameOf),
		},
	], { pageRows: 10 })];
}

/** @param {import("./data.js").Report} report */
export function distributionsSection(report) {
	const groups = [...report.groups].sort((a, b) => b.activations - a.activations);
	const nameOf = threadNamer(report);

	return section("distributions", "Distributions",
		note("A burst is the CPU time from a wake-up to the next block. " +
			"Latency is the wait from a wake-up to running."),
		...histogramTable("Bursts", groups, "bursts", "run", nameOf),
		...histogramTable("Wake-up latency", groups, "latencies", "runqueue", nameOf));
}
