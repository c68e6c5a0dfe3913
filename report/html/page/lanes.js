// SPDX-License-Identifier: GPL-2.0-or-later
// Decodes what lanes.c wrote: what a thread or a group did over time. Times count from the start of
// the report's span.
import { AWAKE_STATES, RUN, RUNQUEUE, SLEEP } from "./states.js";

/**
 * Equal steps of time. `shares` has, for each step and awake state, the mean number of threads.
 * @typedef {{from: number, step: number, shares: Float64Array}} Samples
 * @typedef {{addTo(samples: Samples): void, resolution: number}} Lane
 * @typedef {{state: number, from: number, to: number, cpu: number, cause: number, via: number,
 *     waker: number}} Interval `waker` is -1 if there is none
 */

/** @param {string} base64 */
function varints(base64) {
	const text = atob(base64), values = new Float64Array(text.length);
	let count = 0, scale = 1;

	for (let i = 0; i < text.length; i++) {
		const byte = text.charCodeAt(i);

		values[count] += (byte & 0x7f) * scale;
		scale = byte & 0x80 ? scale * 128 : 1;
		count += byte & 0x80 ? 0 : 1;
	}
	return values.slice(0, count);
}

/**
 * @param {Samples} samples
 * @param {number} state
 * @param {number} from
 * @param {number} to
 * @param {number} threads
 */
export function addShare({ from: origin, step, shares }, state, from, to, threads) {
	const left = Math.max((from - origin) / step, 0);
	const right = Math.min((to - origin) / step, shares.length / AWAKE_STATES);

	for (let i = Math.floor(left); i < right; i++)
		shares[i * AWAKE_STATES + state] += threads * (Math.min(right, i + 1) - Math.max(left, i));
}

/** @param {Samples} samples */
export function endOf({ from, step, shares }) {
	return from + step * shares.length / AWAKE_STATES;
}

/**
 * @param {Lane} lane
 * @param {number} from
 * @param {number} step
 * @param {number} steps
 */
export function sample(lane, from, step, steps) {
	const shares = new Float64Array(steps * AWAKE_STATES);

	lane.addTo({ from, step, shares });
	return shares;
}

/**
 * As sample(), but after a pan by whole steps it samples only those that are new.
 * @param {Lane} lane
 * @param {Samples | undefined} old
 * @param {number} from
 * @param {number} step
 * @param {number} steps
 * @returns {Samples}
 */
export function resample(lane, old, from, step, steps) {
	const exact = old ? (from - old.from) / step : NaN, shift = Math.round(exact);

	if (!old || old.step !== step || old.shares.length !== steps * AWAKE_STATES ||
		Math.abs(exact - shift) > 1e-3 || Math.abs(shift) >= steps)
		return { from, step, shares: sample(lane, from, step, steps) };
	const first = shift > 0 ? steps - shift : 0;

	old.shares.copyWithin(Math.max(-shift, 0) * AWAKE_STATES, Math.max(shift, 0) * AWAKE_STATES);
	old.shares.set(sample(lane, from + first * step, step, Math.abs(shift)), first * AWAKE_STATES);
	return { ...old, from };
}

/** One thread's intervals, in order. It sleeps in the gaps between them. */
export class ExactLane {
	/** @param {string} base64 */
	constructor(base64) {
		const values = varints(base64);

		this.resolution = 0;
		this.values = values;
		/** @type {number[]} where each interval is in `values` */
		this.offsets = [];
		/** @type {number[]} */
		this.ends = [];
		for (let at = 0, end = 0; at < values.length;) {
			const state = values[at] % AWAKE_STATES;

			end += Math.floor(values[at] / AWAKE_STATES) + values[at + 1];
			this.offsets.push(at);
			this.ends.push(end);
			at += state === RUN ? 3 : state === RUNQUEUE ? 4 : 2;
		}
	}

	/**
	 * How many intervals have ended by a time.
	 * @param {number} time
	 */
	endedBy(time) {
		let low = 0, high = this.ends.length;

		while (low < high) {
			const middle = (low + high) >> 1;

			if (this.ends[middle] <= time)
				low = middle + 1;
			else
				high = middle;
		}
		return low;
	}

	/**
	 * @param {number} index
	 * @returns {Interval}
	 */
	interval(index) {
		const [head, length, extra, waker] = this.values.subarray(this.offsets[index]);
		const to = this.ends[index], state = head % AWAKE_STATES;

		return {
			state, from: to - length, to, cpu: extra, cause: extra >> 4, via: extra & 15,
			waker: state === RUNQUEUE ? waker - 1 : -1,
		};
	}

	/**
	 * @param {number} time within the thread's life
	 * @param {{from: number, to: number}} life
	 * @returns {Interval}
	 */
	intervalAt(time, life) {
		const index = this.endedBy(time);
		const next = index < this.ends.length ? this.interval(index) : undefined;

		if (next && next.from <= time)
			return next;
		return {
			state: SLEEP, from: index ? this.ends[index - 1] : life.from,
			to: next ? next.from : life.to, cpu: 0, cause: 0, via: 0, waker: -1,
		};
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	intervalsIn(from, to) {
		const first = this.endedBy(from), end = Math.min(this.endedBy(to) + 1, this.ends.length);

		return Array.from({ length: end - first }, (_, i) => this.interval(first + i));
	}

	/** @param {Samples} samples */
	addTo(samples) {
		const { values, offsets, ends } = this;
		const last = Math.min(this.endedBy(endOf(samples)), ends.length - 1);

		for (let i = this.endedBy(samples.from); i <= last; i++) {
			addShare(samples, values[offsets[i]] % AWAKE_STATES,
				ends[i] - values[offsets[i] + 1], ends[i], 1);
		}
	}
}

/** The time in each awake state, in bins of equal width. It is decoded when first drawn. */
export class BinnedLane {
	/**
	 * @param {import("./data.js").Bins} bins
	 * @param {number} index
	 */
	constructor(bins, index) {
		this.resolution = bins.width_ns;
		this.unit = bins.unit_ns / bins.width_ns;
		this.base64 = bins.lanes[index];
		/** @type {Float64Array | undefined} */
		this.values = undefined;
	}

	/** @param {Samples} samples */
	addTo(samples) {
		const values = this.values ?? (this.values = varints(this.base64)), width = this.resolution;
		const end = Math.min(Math.ceil(endOf(samples) / width) * AWAKE_STATES, values.length);

		for (let at = Math.floor(samples.from / width) * AWAKE_STATES; at < end; at++) {
			const from = Math.floor(at / AWAKE_STATES) * width;

			if (values[at])
				addShare(samples, at % AWAKE_STATES, from, from + width, values[at] * this.unit);
		}
	}
}

/**
 * @param {Lane[]} lanes
 * @returns {Lane}
 */
export function sumOfLanes(lanes) {
	return { resolution: 0, addTo: samples => lanes.forEach(lane => lane.addTo(samples)) };
}
