// SPDX-License-Identifier: GPL-2.0-or-later
// Each group's and each thread's time in the five states.
import { html, section } from "./dom.js";
import { duration, percent } from "./format.js";
import { STATES, lifetime, stateBar, stateLabel, timeIn } from "./states.js";
import { numberColumn, table, textColumn } from "./table.js";

/**
 * @param {import("./data.js").Totals[]} rows
 * @returns {import("./table.js").Column<import("./data.js").Totals>[]}
 */
function totalsColumns(rows) {
	const meaning = "On a CPU, which an interrupt or the hypervisor had taken";
	const stolen = numberColumn(html("span", { title: meaning }, "Stolen"),
		(/** @type {import("./data.js").Totals} */ row) => row.stolen_ns ?? 0, duration);

	return [
		numberColumn("Activations", row => row.activations),
		{
			title: "Share of lifetime", kind: "chart", show: stateBar,
			value: row => row.run_ns / (lifetime(row) || 1),
		},
		...STATES.map(state => numberColumn(stateLabel(state),
			(/** @type {import("./data.js").Totals} */ row) => timeIn(row, state.key), duration)),
		...rows.some(row => row.stolen_ns) ? [stolen] : [],
	];
}

/** @param {import("./data.js").Thread} thread */
function kernelShare({ user_ns: user = 0, kernel_ns: kernel = 0 }) {
	return user + kernel ? kernel / (user + kernel) : -1;
}

/** @param {import("./data.js").Report} report */
export function threadsSection(report) {
	const groupOf = new Map(report.groups.flatMap(({ name, threads }) =>
		threads.map(id => [id, name])));
	/** @type {<T extends import("./data.js").Totals>(rows: T[]) => T[]} */
	const busiestFirst = rows => [...rows].sort((a, b) => b.run_ns - a.run_ns);
	const kernel = numberColumn("In kernel", kernelShare,
		share => share < 0 ? "" : percent(share, 1));

	return section("states", "Time in each state",
		html("h3", {}, "By group"),
		table("Groups", busiestFirst(report.groups), [
			textColumn("Group", row => row.name),
			textColumn("Role", row => row.role),
			numberColumn("Threads", row => row.thread_count),
			...totalsColumns(report.groups),
		], { omitted: report.groups_omitted }),
		html("h3", {}, "By thread"),
		table("Threads", busiestFirst(report.threads), [
			textColumn("Thread", row => `${row.name} ${row.tid}`),
			textColumn("Group", row => groupOf.get(row.id) ?? ""),
			textColumn("Policy", row =>
				`${row.policy.replace("SCHED_", "")} ${row.priority || ""}`.trim()),
			...totalsColumns(report.threads),
			...report.threads.some(row => kernelShare(row) >= 0) ? [kernel] : [],
		], { omitted: report.threads_omitted }));
}
