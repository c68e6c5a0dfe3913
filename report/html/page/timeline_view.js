// SPDX-License-Identifier: GPL-2.0-or-later
// What the timeline has in view: its rows, and the part of the span. It is independent of pixels.
import { cpuLanes } from "./cpu_lanes.js";
import { BinnedLane, ExactLane, sumOfLanes } from "./lanes.js";
import { RUN } from "./states.js";

/**
 * @typedef {object} Row a group, a thread, a CPU, or all CPUs
 * @property {string} key for a URL
 * @property {string} label what a tooltip calls it
 * @property {string} name
 * @property {string} detail a thread's tid, or a group's size
 * @property {import("./lanes.js").Lane} lane
 * @property {{from: number, to: number}} life
 * @property {Row[]} members none for a thread
 * @property {boolean} open
 * @property {number} id a thread's, or -1
 */

const SHORTEST_VIEW_NS = 1000, FEW_THREADS = 24, SMALL_GROUP = 4, FEW_CPUS = 8;

/**
 * @param {import("./data.js").Report} report
 * @returns {Map<number, Row>} by id
 */
function threadRows({ threads, timeline, from_ns: origin }) {
	const { stretches: intervals, thread_bins: bins } = timeline;

	return new Map(threads.map(({ id, name, tid, start_ns: start, end_ns: end }, i) => [id, {
		key: `thread-${id}`, label: `${name} ${tid}`,
		name, detail: String(tid), life: { from: start - origin, to: end - origin }, id,
		lane: bins ? new BinnedLane(bins, i) : new ExactLane(intervals?.[i] ?? ""),
		members: [], open: false,
	}]));
}

/**
 * @param {import("./data.js").Report} report
 * @param {Row[]} threads
 * @returns {Row}
 */
function cpuRows(report, threads) {
	const common = { life: { from: 0, to: report.duration_ns }, id: -1 };
	const lanes = cpuLanes(report, threads), detail = `×${lanes.length}`;
	const members = lanes.map((lane, cpu) => ({
		...common, key: `cpu-${cpu}`, label: `CPU ${cpu}`, name: `CPU ${cpu}`, detail: "", lane,
		members: [], open: false,
	}));

	return {
		...common, key: "cpus", label: `CPUs ${detail}`, name: "CPUs", detail, members,
		lane: sumOfLanes(lanes), open: lanes.length <= FEW_CPUS,
	};
}

/**
 * @param {import("./data.js").Report} report
 * @returns {Row[]} a group of one thread is that thread's row, under the group's name. Idle groups
 *     and then the CPUs come last, and if not all can be seen at once, the busiest come first.
 */
function topRows(report) {
	const byId = threadRows(report), bins = report.timeline.group_bins;
	const few = report.threads.length <= FEW_THREADS;
	const ordered = [...report.groups.entries()].sort(([, a], [, b]) =>
		Number(a.role === "idle") - Number(b.role === "idle") || (few ? 0 : b.run_ns - a.run_ns));

	return [...ordered.map(([i, group]) => {
		const members = group.threads.flatMap(id => byId.get(id) ?? []);

		return group.thread_count === 1 ? { ...members[0], name: group.name } : {
			key: `group-${group.name}`, label: `${group.name} ×${group.thread_count}`,
			name: group.name, detail: `×${group.thread_count}`, id: -1, members,
			life: { from: 0, to: report.duration_ns },
			lane: bins ? new BinnedLane(bins, i) : sumOfLanes(members.map(({ lane }) => lane)),
			open: few || (members.length <= SMALL_GROUP && group.role !== "idle"),
		};
	}), cpuRows(report, [...byId.values()])];
}

export class TimelineView {
	/** @param {import("./data.js").Report} report */
	constructor(report) {
		this.origin = report.from_ns;
		this.span = Math.max(report.duration_ns, 1);
		this.from = 0;
		this.length = this.span;
		this.top = topRows(report);
		this.wanted = "";
		this.rows = this.openRows();
		this.selected = this.rows[0];
		/** @type {import("./marks.js").Mark | undefined} */
		this.mark = undefined;
	}

	/** The selected row's index, or -1 while a search hides it. */
	get current() {
		return this.rows.indexOf(this.selected);
	}

	set current(index) {
		this.selected = this.rows[index] ?? this.selected;
	}

	openRows() {
		/** @param {Row} row */
		const matches = ({ name, label }) =>
			`${name}\n${label}`.toLowerCase().includes(this.wanted);

		return this.top.flatMap(row => {
			const found = row.members.filter(matches);

			if (matches(row))
				return row.open ? [row, ...row.members] : [row];
			return found.length ? [row, ...found] : [];
		});
	}

	/** @param {string} text that the rows must have in their names; empty for all */
	search(text) {
		this.wanted = text.trim().toLowerCase();
		this.rows = this.openRows();
	}

	/**
	 * Makes a row the selected one, and unfolds its group.
	 * @param {string | undefined} key
	 * @returns {boolean} whether there is such a row
	 */
	reveal(key) {
		for (const row of this.top)
			row.open = row.open || row.members.some(member => member.key === key);
		this.search("");
		const index = this.rows.findIndex(row => row.key === key);

		this.current = Math.max(index, 0);
		return index >= 0;
	}

	/**
	 * Unfolds a mark's path, and selects the longest interval on it in which a thread was awake,
	 * or of a burst, in which it ran.
	 * @param {import("./marks.js").Mark} mark
	 * @returns {number | undefined} the middle of that interval
	 */
	revealPath({ key, path }) {
		const counts = (/** @type {{state: number}} */ { state }) =>
			state === RUN || !key.startsWith("burst");
		let longest = { row: "", from: 0, to: 0 };

		for (const leg of path) {
			if (!this.reveal(`thread-${leg.thread}`))
				continue;
			const [from, to] = [leg.from - this.origin, leg.to - this.origin];
			const { key: row, lane } = this.selected;
			const parts = lane instanceof ExactLane ? lane.intervalsIn(from, to).filter(counts)
				: [{ from, to }];

			for (const part of parts) {
				const clipped = { row, from: Math.max(part.from, from), to: Math.min(part.to, to) };

				if (clipped.to - clipped.from > longest.to - longest.from)
					longest = clipped;
			}
		}
		return this.reveal(longest.row) ? (longest.from + longest.to) / 2 : undefined;
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	show(from, to) {
		this.length = Math.min(Math.max(to - from, SHORTEST_VIEW_NS), this.span);
		this.centre((from + to) / 2);
	}

	/** @param {number} index of a row */
	toggle(index) {
		this.rows[index].open = !this.rows[index].open;
		this.rows = this.openRows();
		this.current = index;
	}

	/** @param {number} share of the view's length */
	pan(share) {
		this.from = Math.max(Math.min(this.from + share * this.length, this.span - this.length), 0);
	}

	/**
	 * @param {number} factor above 1 to zoom in
	 * @param {number} anchor the place that stays, from 0 at the left to 1 at the right
	 */
	zoom(factor, anchor = 0.5) {
		const length = Math.min(Math.max(this.length / factor, SHORTEST_VIEW_NS), this.span);

		this.from += anchor * (this.length - length);
		this.length = length;
		this.pan(0);
	}

	/** @param {number} time */
	centre(time) {
		this.from = time - this.length / 2;
		this.pan(0);
	}
}
