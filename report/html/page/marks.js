// SPDX-License-Identifier: GPL-2.0-or-later
// What a link marks in the timeline: a group's longest burst, or a slow request along its path.
import { threadNamer } from "./data.js";
import { duration } from "./format.js";
import { causesText, wokenText } from "./wording.js";

/**
 * Times count from the trace's start.
 * @typedef {{thread: number, from: number, to: number}} Leg
 * @typedef {{key: string, from: number, to: number, path: Leg[], text: string}} Mark
 */

/**
 * @param {import("./data.js").Group} group
 * @param {(id: number) => string} nameOf
 * @returns {Mark}
 */
export function burstMark({ name, bursts, longest_burst: burst }, nameOf) {
	const { thread, at_ns: from, length_ns: length } = burst, to = from + length;

	return {
		key: `burst-${name}`, from, to, path: [{ thread, from, to }],
		text: `The longest burst of ${name}: ${nameOf(thread)} used ${duration(bursts.max)} of ` +
			`CPU time in the ${duration(length)} from its wake-up to its next block.`,
	};
}

/**
 * @param {import("./data.js").Request} request
 * @param {(id: number) => string} nameOf
 * @returns {Mark}
 */
export function requestMark({ thread, at_ns: from, latency_ns: length, chain }, nameOf) {
	const links = [...chain].reverse(), to = from + length;
	const path = links.map((link, i) =>
		({ thread: link.thread, from: Math.max(link.at_ns, from), to: links[i + 1]?.at_ns ?? to }));
	const steps = links.map(link => {
		const wait = link.longest_wait;

		return `${nameOf(link.thread)}, ${wokenText(link, nameOf)}, ran ${duration(link.run_ns)}` +
			(wait ? ` and waited ${duration(link.waited_ns)}; its longest wait was behind ` +
				causesText(wait.causes) : "");
	});

	if (!path.length || path[0].from > from)
		path.unshift({ thread, from, to: path[0]?.from ?? to });
	return {
		key: `request-${thread}-${from}`, from, to, path,
		text: [`A request that began in ${nameOf(thread)} took ${duration(length)}`, ...steps]
			.join(". ") + ".",
	};
}

/** @param {import("./data.js").Report} report */
export function allMarks(report) {
	const nameOf = threadNamer(report);

	return [...report.groups.map(group => burstMark(group, nameOf)),
		...report.slowest.map(request => requestMark(request, nameOf))];
}
