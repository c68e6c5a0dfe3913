// SPDX-License-Identifier: GPL-2.0-or-later
// What the timeline's tooltip says of a place in a row.
import { html } from "./dom.js";
import { duration, percent, seconds } from "./format.js";
import { ExactLane, sample } from "./lanes.js";
import { RUN, RUNQUEUE, STATES, stateLabel } from "./states.js";

/** As enum cause and enum via in core/trace.h. */
const CAUSES = ["", "Woken", "Woken by a timer", "Woken by I/O", "Woken from outside", "Started",
	"Its wake-up was not seen"];
const VIAS = ["", "futex", "pipe", "socket", "poll", "signal", "other"];

/**
 * @param {import("./lanes.js").Stretch} stretch
 * @param {(id: number) => string} nameOf
 */
function wakeupText({ cause, via, waker }, nameOf) {
	return CAUSES[cause] + (waker < 0 ? "" : ` by ${nameOf(waker)}${via ? ` (${VIAS[via]})` : ""}`);
}

/**
 * @param {ExactLane} lane
 * @param {import("./lanes.js").Stretch} stretch
 * @param {(id: number) => string} nameOf
 */
function stretchLines(lane, stretch, nameOf) {
	const { state, from, to, cpu } = stretch, index = lane.endedBy(from) - 1;
	const wait = state === RUN && index >= 0 ? lane.stretch(index) : stretch;
	const lines = [[stateLabel(STATES[state]),
		` ${duration(to - from)}${state === RUN ? ` on CPU ${cpu}` : ""}`]];

	if (wait.state === RUNQUEUE && (wait === stretch || wait.to === from))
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
 * One stretch if it is as long as the grain, and otherwise the shares in a grain or a bin.
 * @param {import("./timeline_view.js").Row} row
 * @param {{time: number, grain: number, origin: number}} place
 * @param {(id: number) => string} nameOf
 */
export function describePlace({ name, remark, lane, life }, { time, grain, origin }, nameOf) {
	/** @type {(lines: import("./dom.js").Content[][], when: string) => HTMLElement[]} */
	const tip = (lines, when) => [html("b", {}, `${name} ${remark}`),
		...lines.map(line => html("div", {}, ...line)), html("div", { class: "note" }, when)];

	if (time < life.from || time >= life.to)
		return tip([], time < life.from ? "Not yet traced" : "Has exited");
	if (lane instanceof ExactLane) {
		const stretch = lane.stretchAt(time, life);

		if (stretch.to - stretch.from >= grain) {
			return tip(stretchLines(lane, stretch, nameOf),
				`from ${seconds(origin + stretch.from, 1000)} s`);
		}
	}
	const length = Math.max(lane.resolution, grain, 1), from = Math.floor(time / length) * length;

	return tip(shareLines(lane, from, length),
		`in the ${duration(length)} from ${seconds(origin + from, length / 10)} s`);
}
