// SPDX-License-Identifier: GPL-2.0-or-later
// Who had each CPU: the traced threads, and the untraced tasks that delayed them.
import { BinnedLane, ExactLane, addShare, endOf } from "./lanes.js";
import { PREEMPT, RUN } from "./states.js";

/** @typedef {{from: number, to: number, name: string, traced: boolean}} Occupant */

export class CpuLane {
	/**
	 * @param {() => Occupant[]} list called when it is first drawn
	 * @param {BinnedLane} [bins] the traced threads' time, if the list lacks them
	 */
	constructor(list, bins) {
		this.resolution = bins?.resolution ?? 0;
		this.list = list;
		this.bins = bins;
	}

	/** @param {import("./lanes.js").Samples} samples */
	addTo(samples) {
		const end = endOf(samples);

		this.bins?.addTo(samples);
		for (const { from, to, traced } of this.list()) {
			if (to > samples.from && from < end)
				addShare(samples, traced ? RUN : PREEMPT, from, to, 1);
		}
	}

	/**
	 * The shortest, since an interrupt lies within another interval.
	 * @param {number} time
	 */
	occupantAt(time) {
		return this.list().filter(({ from, to }) => from <= time && time < to)
			.sort((a, b) => (a.to - a.from) - (b.to - b.from))[0];
	}
}

/**
 * @param {import("./data.js").Report} report
 * @param {import("./timeline_view.js").Row[]} threads
 */
function listOccupants({ timeline }, threads) {
	/** @type {Occupant[][]} */
	const byCpu = [];
	/** @type {(cpu: number, occupant: Occupant) => unknown} */
	const add = (cpu, occupant) => (byCpu[cpu] = byCpu[cpu] ?? []).push(occupant);

	for (const [cpu, from, length, name, tid] of timeline.intervals)
		add(cpu, { from, to: from + length, name: tid ? `${name} ${tid}` : name, traced: false });
	for (const { lane, label } of timeline.cpu_bins ? [] : threads) {
		for (let i = 0; lane instanceof ExactLane && i < lane.ends.length; i++) {
			const { state, from, to, cpu } = lane.interval(i);

			if (state === RUN)
				add(cpu, { from, to, name: label, traced: true });
		}
	}
	return byCpu;
}

/**
 * @param {import("./data.js").Report} report
 * @param {import("./timeline_view.js").Row[]} threads
 * @returns {CpuLane[]} by number
 */
export function cpuLanes(report, threads) {
	const bins = report.timeline.cpu_bins;
	/** @type {Occupant[][] | undefined} */
	let byCpu;
	const occupants = () => byCpu ?? (byCpu = listOccupants(report, threads));
	const count = bins ? bins.lanes.length : Math.max(report.machine.cpus, occupants().length);

	return Array.from({ length: count }, (_, cpu) =>
		new CpuLane(() => occupants()[cpu] ?? [], bins && new BinnedLane(bins, cpu)));
}
