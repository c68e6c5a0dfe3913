// SPDX-License-Identifier: GPL-2.0-or-later
// The wake graph: as much of it as a picture can show, and all its edges as a table.
import { html, note, section, svg } from "./dom.js";
import { integer, rate } from "./format.js";
import { drawGraph, mechanism } from "./graph_drawing.js";
import { numberColumn, table, textColumn } from "./table.js";

/** @typedef {import("./data.js").Report} Report */

const MOST_NODES = 24, MOST_EDGES = 40;

/** By the kind of an edge, in order of priority in the layout. */
const EDGE_KINDS = new Map([
	["work", "hands on work"],
	["reply", "replies"],
	["lock", "hands over a lock"],
	["rare", "rare"],
]);

const EDGE_KEY = "An edge is labelled with its mechanism and its wake-ups a second; with stacks, " +
	"also with the function that wakes → the one that waits. “unknown” is a mechanism that the " +
	"trace does not show, as in an import, and “other” one that is none of futex, pipe, socket, " +
	"poll and signal.";

/**
 * @param {Report} report
 * @param {boolean} withRare
 */
function graphPicture(report, withRare) {
	const kinds = [...EDGE_KINDS.keys()];
	/** @param {import("./data.js").Group} group */
	const activity = group => Math.max(group.run_ns / (report.run_ns || 1),
		group.activations / (report.activations || 1));
	const groups = report.groups
		.filter(({ role }) => role !== "idle" || report.groups.length <= MOST_NODES)
		.sort((a, b) => activity(b) - activity(a)).slice(0, MOST_NODES);
	const names = new Set(groups.map(({ name }) => name));
	const wanted = report.group_edges.filter(({ kind }) => withRare || kind !== "rare");
	const edges = wanted.filter(({ waker, wakee }) => names.has(waker) && names.has(wakee))
		.slice(0, MOST_EDGES).sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
	const picture = html("div", { class: "graph scroller" },
		drawGraph(groups, edges, report.duration_ns));

	if (groups.length === report.groups.length && edges.length === wanted.length)
		return [picture];
	return [picture, note(`Only the ${integer(groups.length)} most active groups are drawn, ` +
		"by their share of the CPU time or of the wake-ups, " +
		`with ${integer(edges.length)} of ${integer(wanted.length)} edges.`)];
}

/** @param {Report} report */
function edgeTable({ group_edges: edges, group_edges_omitted: omitted, duration_ns: length }) {
	/** @type {import("./table.js").Column<import("./data.js").GroupEdge>[]} */
	const functions = [
		textColumn("Wakes from", row => row.waker_function ?? "", "code"),
		textColumn("Waits in", row => row.wakee_function ?? "", "code"),
	];

	return html("details", {}, html("summary", {}, "Edges as a table"), table("Edges", edges, [
		textColumn("Waker", row => row.waker),
		textColumn("Wakee", row => row.wakee),
		textColumn("Kind", row => row.kind),
		textColumn("Via", mechanism),
		...edges.some(row => row.waker_function || row.wakee_function) ? functions : [],
		numberColumn("Count", row => row.count),
		numberColumn("Rate", row => row.count, count => rate(count, length)),
	], { omitted }));
}

/** @param {Report} report */
export function graphSection(report) {
	const present = new Set(report.group_edges.map(({ kind }) => kind));
	const keys = [...EDGE_KINDS].filter(([kind]) => present.has(kind)).map(([kind, meaning]) =>
		html("span", {}, svg("svg", { class: `edge ${kind}`, width: 26, height: 8 },
			svg("path", { d: "M0,4 H26", "stroke-width": 2 })), " ", meaning));
	const legend = html("div", { class: "legend" }, ...keys);
	const rare = html("input", { type: "checkbox" }), holder = html("div");
	const draw = () => holder.replaceChildren(...graphPicture(report, rare.checked));

	rare.checked = present.size === 1;
	rare.addEventListener("change", draw);
	if (present.has("rare"))
		legend.append(html("label", {}, rare, " Draw rare edges"));
	draw();
	return section("graph", "Who wakes whom", legend, holder,
		...present.size ? [note(EDGE_KEY)] : [],
		present.size ? edgeTable(report) : note("No traced thread woke another."));
}
