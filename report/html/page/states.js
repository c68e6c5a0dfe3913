// SPDX-License-Identifier: GPL-2.0-or-later
// The five states of a thread.
import { html } from "./dom.js";
import { percent } from "./format.js";

/**
 * In the order of enum thread_state. style.css has a colour for each `name`.
 * @type {{name: string, key: import("./data.js").StateKey, label: string, meaning: string}[]}
 */
export const STATES = [
	{ name: "run", key: "run_ns", label: "Running", meaning: "On a CPU" },
	{
		name: "runqueue", key: "runqueue_ns", label: "Run queue",
		meaning: "Runnable, after a wake-up",
	},
	{
		name: "preempt", key: "preempt_ns", label: "Preempted",
		meaning: "Runnable, after losing the CPU",
	},
	{ name: "io", key: "io_ns", label: "I/O", meaning: "Blocked in iowait or uninterruptibly" },
	{ name: "sleep", key: "sleep_ns", label: "Asleep", meaning: "Blocked in any other way" },
];
export const RUN = 0, RUNQUEUE = 1, PREEMPT = 2, SLEEP = 4;
export const AWAKE_STATES = SLEEP;

/** @param {typeof STATES[number]} state */
export function stateLabel({ name, label, meaning }) {
	return html("span", { class: "state", title: meaning }, html("i", { class: name }), label);
}

/**
 * As the timeline shows it: stolen time is no wait between two slices.
 * @param {import("./data.js").Totals} totals
 * @param {import("./data.js").StateKey} key
 */
export function timeIn(totals, key) {
	return totals[key] - (key === "preempt_ns" ? totals.stolen_ns ?? 0 : 0);
}

/** @param {import("./data.js").Totals} totals */
export function lifetime(totals) {
	return STATES.reduce((sum, { key }) => sum + totals[key], 0);
}

/** @param {import("./data.js").Totals} totals */
export function stateBar(totals) {
	const whole = lifetime(totals);
	const title = STATES.map(({ key, label }) => `${label} ${percent(timeIn(totals, key), whole)}`);
	const bar = html("div", { class: "bar", role: "img", title: title.join(", ") });

	for (const { name, key } of STATES) {
		const part = bar.appendChild(html("i", { class: name }));

		part.style.width = `${whole ? 100 * timeIn(totals, key) / whole : 0}%`;
	}
	return bar;
}
