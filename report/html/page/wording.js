// SPDX-License-Identifier: GPL-2.0-or-later
// Wake-ups and waits, in words.
import { duration } from "./format.js";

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
 * Namesakes are summed, and so are the lesser causes, so that the parts add up to the whole.
 * @param {Cause[]} causes
 * @param {(ns: number) => string} amount
 */
export function causesText(causes, amount = duration) {
	/** @type {Map<string, number>} */
	const sums = new Map();

	for (const { name, kind, ns } of causes) {
		const who = CAUSE_PHRASES.get(kind) ?? (kind === "neighbour" ? `${name} (untraced)` : name);

		sums.set(who, (sums.get(who) ?? 0) + ns);
	}
	const sorted = [...sums].sort(([, a], [, b]) => b - a);
	const rest = sorted.length > MOST_CAUSES + 1 ? sorted.splice(MOST_CAUSES) : [];

	if (rest.length)
		sorted.push([`${rest.length} others`, rest.reduce((sum, [, ns]) => sum + ns, 0)]);
	return sorted.map(([who, ns]) => `${who} ${amount(ns)}`).join(", ");
}

/**
 * @param {import("./data.js").Woken} woken
 * @param {(id: number) => string} nameOf
 */
export function wokenText({ woken_by: cause, waker, lock }, nameOf) {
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
