// SPDX-License-Identifier: GPL-2.0-or-later
// A view of the timeline and the place that is selected in it, as the fragment of a URL.
import { html } from "./dom.js";
import { seconds } from "./format.js";

/**
 * Times count from the trace's start. `mark` is the key of a burst or a request.
 * @typedef {{from: number, to: number, row?: string, at?: number, mark?: string}} Moment
 */

/** @param {Moment} moment */
export function fragmentOf({ from, to, row, at, mark }) {
	const fields = new URLSearchParams({ from: seconds(from, 1), to: seconds(to, 1) });

	if (row !== undefined && at !== undefined) {
		fields.set("row", row);
		fields.set("at", seconds(at, 1));
	}
	if (mark)
		fields.set("mark", mark);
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
	const [row, mark] = ["row", "mark"].map(key => fields.get(key) ?? undefined);

	return isFinite(at) ? { from, to, mark, at, row } : { from, to, mark };
}

/**
 * Leads to a thread's wait, which then fills a third of the view.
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

/**
 * @param {string} text
 * @param {import("./marks.js").Mark} mark
 */
export function markLink(text, { key, from, to }) {
	const margin = (to - from) / 4;
	const href = fragmentOf({ from: from - margin, to: to + margin, mark: key });

	return html("a", { class: "moment", href }, text);
}
