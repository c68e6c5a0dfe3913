// SPDX-License-Identifier: GPL-2.0-or-later
// A view of the timeline and the place that is selected in it, as the fragment of a URL.
import { html } from "./dom.js";
import { seconds } from "./format.js";

/**
 * Times count from the trace's start.
 * @typedef {{from: number, to: number, row?: string, at?: number}} Moment
 */

/** @param {Moment} moment */
export function fragmentOf({ from, to, row, at }) {
	const fields = new URLSearchParams({ from: seconds(from, 1), to: seconds(to, 1) });

	if (row !== undefined && at !== undefined) {
		fields.set("row", row);
		fields.set("at", seconds(at, 1));
	}
	return `#${fields}`;
}

/**
 * @param {string} fragment
 * @returns {Moment | undefined}
 */
export function momentOf(fragment) {
	const fields = new URLSearchParams(fragment.slice(1));
	const [from, to, at] = ["from", "to", "at"].map(key => 1e9 * parseFloat(fields.get(key) ?? ""));

	if (!(isFinite(from) && isFinite(to) && to > from))
		return undefined;
	return isFinite(at) ? { from, to, at, row: fields.get("row") ?? undefined } : { from, to };
}

/**
 * Leads to a stretch of a thread's time, which then fills a third of the view.
 * @param {string} text
 * @param {number} thread its id
 * @param {number} from
 * @param {number} length
 */
export function momentLink(text, thread, from, length) {
	const view = { from: from - length, to: from + 2 * length };
	const href = fragmentOf({ ...view, row: `thread-${thread}`, at: from + length / 2 });

	return html("a", { class: "moment", href }, text);
}
