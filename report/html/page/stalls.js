// SPDX-License-Identifier: GPL-2.0-or-later
// Who delayed whom: the longest waits for a CPU, the slowest requests, and each group's waiting.
import { threadNamer } from "./data.js";
import { html, note, section } from "./dom.js";
import { duration, integer, percent, seconds } from "./format.js";
import { requestMark } from "./marks.js";
import { markLink, momentLink } from "./moment.js";
import { numberColumn, table, textColumn } from "./table.js";
import { causesText, wokenText } from "./wording.js";

/**
 * All that the page has an explanation of.
 * @param {import("./data.js").Report} report
 * @returns {import("./data.js").Wait[]}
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

/** @param {import("./data.js").Report} report */
function locksTable({ locks }) {
	/** @type {(title: string, value: (lock: import("./data.js").Lock) => number | null,
	 *     format?: (value: number) => string) => import("./table.js").Column<any>} */
	const column = (title, value, format = duration) =>
		numberColumn(title, lock => value(lock) ?? -1, known => known < 0 ? "?" : format(known));

	return !locks.length ? [] : [html("h3", {}, "Locks"), table("Locks", locks, [
		textColumn("Lock", lock => lock.kind),
		column("Taken/s", lock => lock.per_s, integer),
		column("Hold", lock => lock.hold_ns),
		column("Spinning", lock => lock.spin_ns),
		column("Blocked", lock => lock.blocked_ns),
		column("Holder preempted", lock => lock.holder_preempted_ns),
		textColumn("Groups", lock => lock.groups.join(", "), "prose"),
	])];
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
			{
				...numberColumn("Waited", row => row.delay_ns),
				show: row =>
					momentLink(duration(row.delay_ns), row.thread, row.at_ns, row.delay_ns),
			},
			numberColumn("At", row => row.at_ns, when),
			numberColumn("CPU", row => row.cpu),
			textColumn("It was", row => wokenText(row, nameOf), "prose"),
			textColumn("Behind", row => causesText(row.causes), "prose"),
		], { unfold }),
		...report.slowest.length ? [
			html("h3", {}, "Slowest requests"),
			table("Slowest requests", report.slowest, [
				textColumn("Began in", row => nameOf(row.thread)),
				{
					...numberColumn("Took", row => row.latency_ns),
					show: row => markLink(duration(row.latency_ns), requestMark(row, nameOf)),
				},
				numberColumn("At", row => row.at_ns, when),
			], { unfold }),
		] : [],
		html("h3", {}, "By group"),
		table("Waiting", groups, [
			textColumn("Group", row => row.name),
			numberColumn("Waited", waited, duration),
			textColumn("Behind", row =>
				causesText(row.waited_behind, ns => percent(ns, waited(row))), "prose"),
		]),
		...locksTable(report));
}
