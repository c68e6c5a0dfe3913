// SPDX-License-Identifier: GPL-2.0-or-later
// The tables of what --syscalls, --stacks and --memory recorded.
import { threadNamer } from "./data.js";
import { html, note, section } from "./dom.js";
import { bytes, counted, duration, rate } from "./format.js";
import { numberColumn, table, textColumn } from "./table.js";

/**
 * @typedef {import("./data.js").Report} Report
 * @typedef {(id: number) => string} Namer
 */

/** @param {import("./data.js").Frame} frame */
function frameItem({ function: name, file, line, module, offset }) {
	const address = `${module || ""}+0x${offset.toString(16)}`;
	const place = file ? `${file}${line ? `:${line}` : ""}` : name ? address : "";

	return html("li", {}, name || address, " ", html("span", {}, place));
}

/**
 * @param {string} caption
 * @param {import("./data.js").Frame[]} frames
 */
function backtrace(caption, frames) {
	return html("figure", { class: "backtrace" }, html("figcaption", {}, caption),
		frames.length ? html("ol", { start: 0 }, ...frames.map(frameItem))
			: note("No backtrace could be taken."));
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} name
 */
function functionColumn(title, name) {
	return textColumn(title, (/** @type {Row} */ row) => name(row) || "unknown", "code");
}

/**
 * @param {Report} report
 * @returns {import("./table.js").Column<{count: number, total_ns: number}>[]}
 */
function timedColumns(report) {
	return [
		numberColumn("Count", row => row.count),
		numberColumn("Rate", row => row.count, count => rate(count, report.duration_ns)),
		numberColumn("Total time", row => row.total_ns, duration),
		// A call that was under way when the span began has a time, but is not counted.
		numberColumn("Mean", row => row.count ? row.total_ns / row.count : -1,
			ns => ns < 0 ? "" : duration(ns)),
	];
}

/** @returns {import("./table.js").Column<import("./data.js").AllocCounts>[]} */
function allocCountColumns() {
	return [
		numberColumn("Allocations", row => row.allocs),
		numberColumn("Frees", row => row.frees),
		numberColumn("Allocated", row => row.alloc_bytes, bytes),
		numberColumn("Freed", row => row.free_bytes, bytes),
	];
}

/** @param {import("./data.js").Syscall} syscall */
function callers({ stacks = [], stacks_omitted: omitted }) {
	const found = stacks.map(({ count, frames }) => backtrace(counted(count, "call"), frames));

	if (omitted)
		return [...found, note(`This leaves out ${counted(omitted, "rarer backtrace")}.`)];
	return found.length ? found : [note("No backtrace was taken.")];
}

/**
 * @param {Report} report
 * @param {Namer} nameOf
 */
function syscallsSection(report, nameOf) {
	const rows = report.syscalls, unwound = rows?.some(row => row.stacks?.length);
	const caller = functionColumn("Mostly from",
		(/** @type {import("./data.js").Syscall} */ row) => row.stacks?.[0]?.function ?? "");

	return rows && section("syscalls", "System calls", table("System calls", rows, [
		textColumn("Call", row => row.name, "code"),
		textColumn("Thread", row => nameOf(row.thread)),
		...unwound ? [caller] : [],
		...timedColumns(report),
	], { omitted: report.syscalls_omitted, unfold: unwound ? callers : undefined }));
}

/**
 * @param {Report} report
 * @param {Namer} nameOf
 */
function blocksSection(report, nameOf) {
	return report.blocks && section("blocks", "Blocks", table("Blocks", report.blocks, [
		functionColumn("Blocks in", row => row.function),
		textColumn("Thread", row => nameOf(row.thread)),
		...timedColumns(report),
	], { omitted: report.blocks_omitted, unfold: row => [backtrace("Blocked at", row.frames)] }));
}

/**
 * @param {Report} report
 * @param {Namer} nameOf
 */
function wakeupsSection(report, nameOf) {
	return report.wakeups && section("wakeups", "Wake-ups", table("Wake-ups", report.wakeups, [
		textColumn("Waker", row => nameOf(row.waker)),
		functionColumn("Wakes from", row => row.waker_function),
		textColumn("Wakee", row => nameOf(row.wakee)),
		functionColumn("Waits in", row => row.wakee_function),
		textColumn("Via", row => row.via),
		numberColumn("Count", row => row.count),
		numberColumn("Rate", row => row.count, count => rate(count, report.duration_ns)),
	], {
		omitted: report.wakeups_omitted,
		unfold: row => [backtrace("Waker", row.waker_frames), backtrace("Wakee", row.wakee_frames)],
	}));
}

/**
 * @param {Report} report
 * @param {Namer} nameOf
 */
function memorySection({ memory }, nameOf) {
	/** @param {import("./data.js").Site} row */
	const unfold = row => [backtrace("Allocated at", row.frames)];

	return memory && section("memory", "Memory",
		html("h3", {}, "By backtrace"),
		table("Allocations", memory.stacks, [
			functionColumn("Allocated in", row => row.site),
			...allocCountColumns(),
			numberColumn("Outstanding", row => row.outstanding_bytes, bytes),
		], { omitted: memory.stacks_omitted, unfold }),
		html("h3", {}, "Largest allocations"),
		table("Largest allocations", memory.largest, [
			functionColumn("Allocated in", row => row.site),
			textColumn("Thread", row => nameOf(row.thread)),
			numberColumn("Size", row => row.bytes, bytes),
		], { omitted: memory.largest_omitted, unfold }),
		html("h3", {}, "Kernel caches"),
		table("Kernel caches", memory.kernel_caches, [
			textColumn("Cache", row => row.name, "code"),
			...allocCountColumns(),
		], { omitted: memory.kernel_caches_omitted }));
}

/**
 * Those of them that were traced.
 * @param {Report} report
 */
export function detailSections(report) {
	const nameOf = threadNamer(report);

	const sections = [syscallsSection, blocksSection, wakeupsSection, memorySection]
		.flatMap(build => build(report, nameOf) ?? []);

	for (const node of sections.filter(({ id }) => id !== "syscalls" || report.blocks)) {
		node.append(note("A function is the innermost outside the C and C++ runtime; " +
			"“unknown” means that no backtrace could be taken."));
	}
	return sections;
}
