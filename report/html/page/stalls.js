// SPDX-License-Identifier: GPL-2.0-or-later
// Who delayed whom: the longest waits for a CPU, the slowest requests, and each group's waiting.
import { threadNamer } from "./data.js";
import { html, note, section } from "./dom.js";
import { duration, percent, seconds } from "./format.js";
import { momentLink } from "./moment.js";
import { numberColumn, table, textColumn } from "./table.js";

/**
 * @typedef {import("./data.js").Cause} Cause
 * @typedef {import("./data.js").Wait} Wait
 */

const MOST_CAUSES = 4;
const CAUSE_PHRASES = new Map([
	["throttling", "its cgroup's quota"], ["idle", "an idle CPU's waking"],
	["brief", "(brief waits)"], ["unknown", "(not recorded)"],
]);
const WAKEUP_PHRASES = new Map([
	["preempted", "preempted"], ["peer", "woken"], ["timer", "woken by a timer"],
	["io", "woken by I/O"], ["outside", "woken from outside"], ["birth", "started"],
]);

/**
 * @param {Cause[]} causes
 * @param {(ns: number) => string} amount
 */
function causesText(causes, amount = duration) {
	return causes.slice(0, MOST_CAUSES).map(({ name, kind, ns }) => {
		const who = CAUSE_PHRASES.get(kind) ?? (kind === "neighbour" ? `${name} (untraced)` : name);

		return `${who} ${amount(ns)}`;
	}).join(", ");
}

/**
 * @param {import("./data.js").Woken} woken
 * @param {(id: number) => string} nameOf
 */
function wokenText({ woken_by: cause, waker, lock }, nameOf) {
	const how = lock ? "handed a lock" : WAKEUP_PHRASES.get(cause) ?? "its wake-up was not seen";

	return waker === null ? how : `${how} by ${nameOf(waker)}`;
}

/**
 * @param {Wait} wait
 * @param {(id: number) => string} nameOf
 */
export function waitText(wait, nameOf) {
	const { thread, delay_ns: length, cpu, causes, idle_elsewhere: idle } = wait;

	return `${nameOf(thread)}, ${wokenText(wait, nameOf)}, waited ${duration(length)} for CPU ` +
		`${cpu}, behind ${causesText(causes)}.` +
		(idle ? ` CPU ${idle.cpu}, which it may use, stood idle for ${duration(idle.ns)}.` : "");
}

/**
 * All that the page has an explanation of.
 * @param {import("./data.js").Report} report
 * @returns {Wait[]}
 */
export function explainedWaits({ worst, slowest, groups }) {
	return [
		...worst, ...groups.flatMap(({ longest_latency: wait }) => wait ?? []),
		...[...worst, ...slowest].flatMap(({ chain }) =>
			chain.flatMap(({ longest_wait: wait }) => wait ?? [])),
	];
}

/**
 * @param {import("./data.js").Chained} row
 * @param {(id: number) => string} nameOf
 */
function chainLines({ chain, from_ns: from, to_ns: to }, nameOf) {
	const links = chain.map(link => html("li", {},
		`${nameOf(link.thread)}, ${wokenText(link, nameOf)}, ran ${duration(link.run_ns)}`,
		...link.longest_wait ? [" and waited ",
			momentLink(duration(link.waited_ns), link.thread, link.longest_wait.at_ns,
				link.longest_wait.delay_ns),
			`, behind ${causesText(link.longest_wait.causes)}`] : []));

	return [
		...links.length ? [note("Going back:"), html("ol", {}, ...links)] : [],
		note("To cut it out: ",
			html("code", {}, `--from ${seconds(from, 1e6)} --to ${seconds(to, 1e6)}`)),
	];
}

/**
 * @template {{thread: number, at_ns: number}} Row
 * @param {string} title
 * @param {(row: Row) => number} length
 * @returns {import("./table.js").Column<Row>}
 */
function lengthColumn(title, length) {
	return {
		title, kind: "number", value: length,
		show: row => momentLink(duration(length(row)), row.thread, row.at_ns, length(row)),
	};
}

/** @param {import("./data.js").Report} report */
export function stallsSection(report) {
	const nameOf = threadNamer(report);
	/** @param {import("./data.js").Chained} row */
	const unfold = row => chainLines(row, nameOf);
	/** @param {number} ns */
	const when = ns => `${seconds(ns, 1000)} s`;
	/** @param {import("./data.js").Group} group */
	const waited = ({ waited_behind: causes }) => causes.reduce((sum, { ns }) => sum + ns, 0);
	const groups = report.groups.filter(waited).sort((a, b) => waited(b) - waited(a));

	return section("stalls", "Who delayed whom",
		html("h3", {}, "Longest waits for a CPU"),
		table("Longest waits", report.worst, [
			textColumn("Thread", row => nameOf(row.thread)),
			lengthColumn("Waited", row => row.delay_ns),
			numberColumn("At", row => row.at_ns, when),
			numberColumn("CPU", row => row.cpu),
			textColumn("It was", row => wokenText(row, nameOf), "prose"),
			textColumn("Behind", row => causesText(row.causes), "prose"),
		], { unfold }),
		...report.slowest.length ? [
			html("h3", {}, "Slowest requests"),
			table("Slowest requests", report.slowest, [
				textColumn("Began in", row => nameOf(row.thread)),
				lengthColumn("Took", row => row.latency_ns),
				numberColumn("At", row => row.at_ns, when),
			], { unfold }),
		] : [],
		html("h3", {}, "By group"),
		table("Waiting", groups, [
			textColumn("Group", row => row.name),
			numberColumn("Waited", waited, duration),
			textColumn("Behind", row =>
				causesText(row.waited_behind, ns => percent(ns, waited(row))), "prose"),
		]));
}
