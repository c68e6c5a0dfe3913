// SPDX-License-Identifier: GPL-2.0-or-later
// What the timeline's tooltip says of a place in a row.
import { CpuLane } from "./cpu_lanes.js";
import { html } from "./dom.js";
import { duration, percent, seconds } from "./format.js";
import { ExactLane, sample } from "./lanes.js";
import { PREEMPT, RUN, RUNQUEUE, STATES, stateLabel } from "./states.js";

/** As enum cause and enum via in core/format/trace.h. */
const CAUSES = ["", "Woken", "Woken by a timer", "Woken by I/O", "Woken from outside", "Started",
	"Its wake-up was not seen"];
const VIAS = ["", "futex", "pipe", "socket", "poll", "signal", "other"];

/**
 * @param {import("./lanes.js").Interval} interval
 * @param {(id: number) => string} nameOf
 */
function wakeupText({ cause, via, waker }, nameOf) {
	return CAUSES[cause] + (waker < 0 ? "" : ` by ${nameOf(waker)}${via ? ` (${VIAS[via]})` : ""}`);
}

/**
 * @param {ExactLane} lane
 * @param {import("./lanes.js").Interval} interval
 * @param {(id: number) => string} nameOf
 */
function intervalLines(lane, interval, nameOf) {
	const { state, from, to, cpu } = interval, index = lane.endedBy(from) - 1;
	const wait = state === RUN && index >= 0 ? lane.interval(index) : interval;
	const lines = [[stateLabel(STATES[state]),
		` ${duration(to - from)}${state === RUN ? ` on CPU ${cpu}` : ""}`]];

	if (wait.state === RUNQUEUE && (wait === interval || wait.to === from))
		lines.push([wakeupText(wait, nameOf)]);
	return lines;
}

/**
 * @param {import("./lanes.js").Lane} lane
 * @param {number} from
 * @param {number} length
 */
function shareLines(lane, from, length) {
	const lines = [...sample(lane, from, length, 1)].flatMap((share, state) =>
		share > 0 ? [[stateLabel(STATES[state]), ` ${percent(share, 1)}`]] : []);

	return lines.length ? lines : [[stateLabel(STATES[STATES.length - 1])]];
}

/**
 * @param {import("./lanes.js").Lane} lane of one CPU, or of all
 * @param {number} from
 * @param {number} length
 */
function cpuShareLines(lane, from, length) {
	const shares = sample(lane, from, length, 1);

	return [[`Traced threads ${percent(shares[RUN], 1)}`],
		...shares[PREEMPT] ? [[`Untraced ${percent(shares[PREEMPT], 1)}`]] : []];
}

/**
 * Describes one interval if it is at least a pixel wide, and otherwise each state's share of that
 * pixel or bin.
 * @param {import("./timeline_view.js").Row} row
 * @param {{time: number, pixelNs: number, origin: number}} place
 * @param {(id: number) => string} nameOf
 */
export function describePlace({ key, label, lane, life }, { time, pixelNs, origin }, nameOf) {
	/** @type {(lines: import("./dom.js").Content[][], when: string) => HTMLElement[]} */
	const tip = (lines, when) => [html("b", {}, label),
		...lines.map(line => html("div", {}, ...line)), html("div", { class: "note" }, when)];

	if (time < life.from || time >= life.to)
		return tip([], time < life.from ? "Not yet traced" : "Has exited");
	if (lane instanceof ExactLane) {
		const interval = lane.intervalAt(time, life);

		if (interval.to - interval.from >= pixelNs) {
			return tip(intervalLines(lane, interval, nameOf),
				`from ${seconds(origin + interval.from, 1000)} s`);
		}
	}
	const occupant = lane instanceof CpuLane && lane.occupantAt(time);

	if (occupant && occupant.to - occupant.from >= pixelNs) {
		const { name, traced, from, to } = occupant;

		return tip([[`${name}${traced ? "" : " (untraced)"} ${duration(to - from)}`]],
			`from ${seconds(origin + from, 1000)} s`);
	}
	const length = Math.max(lane.resolution, pixelNs, 1), from = Math.floor(time / length) * length;

	return tip((key.startsWith("cpu") ? cpuShareLines : shareLines)(lane, from, length),
		`in the ${duration(length)} from ${seconds(origin + from, length / 10)} s`);
}
