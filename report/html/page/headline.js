// SPDX-License-Identifier: GPL-2.0-or-later
// What was traced, where, and whether the trace can be trusted.
import { html } from "./dom.js";
import { counted, duration, integer, percent, rate } from "./format.js";

/** @param {import("./data.js").Report} report */
function warnings({ complete, lost, stacks_partial: partial }) {
	const texts = [];

	if (!complete)
		texts.push("The trace is incomplete: the recording was cut short, or the file is damaged.");
	if (lost)
		texts.push(`The trace lost ${counted(lost, "record")}; threads seem asleep in the gaps.`);
	if (partial)
		texts.push("The trace has more distinct stacks than wlsynth holds; some are left out.");
	return texts.map(text => html("p", { class: "warning", role: "alert" }, text));
}

/** @param {import("./data.js").Report} report */
function figures(report) {
	const { duration_ns: length, from_ns: from, trace_duration_ns: whole } = report;
	const threads = report.threads.length + (report.threads_omitted ?? 0);
	const groups = report.groups.length + (report.groups_omitted ?? 0);
	const part = `from ${duration(from)}, of ${duration(whole)}`;

	return [
		["Span", duration(length), length < whole ? part : "the whole trace"],
		["Threads", integer(threads), `in ${counted(groups, "group")}`],
		["CPU", percent(report.run_ns, length), "of one CPU"],
		["Activations", integer(report.activations), rate(report.activations, length)],
	].map(([title, value, detail]) => html("div", {},
		html("dt", {}, title), html("dd", {}, html("b", {}, value), " ", detail)));
}

/** @param {import("./data.js").Report} report */
export function headline(report) {
	const { kernel, arch, cpu_model: model, cpus, scheduler, source } = report.machine;
	const machine = [kernel && `Linux ${kernel}`, arch, model, cpus && counted(cpus, "CPU"),
		scheduler && `scheduler: ${scheduler}`, source && `source: ${source}`];

	return html("header", {},
		html("h1", {}, report.trace),
		html("p", { class: "note" }, machine.filter(Boolean).join(" · ")),
		...warnings(report),
		html("dl", { class: "figures" }, ...figures(report)));
}
