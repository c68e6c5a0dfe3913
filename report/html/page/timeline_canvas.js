// SPDX-License-Identifier: GPL-2.0-or-later
// Paints the rows of the timeline that are scrolled into view, and no others.
import { contextOf, html } from "./dom.js";
import { percent, seconds } from "./format.js";
import { ExactLane, resample } from "./lanes.js";
import { AWAKE_STATES, STATES } from "./states.js";

/** @typedef {import("./timeline_view.js").Row} Row */

export const ROW_HEIGHT = 24, RULER_HEIGHT = 24;
const ROW_PADDING = 3, NAMES_WIDTH = 180, PEAKS_WIDTH = 56, TICK_SPACING = 110;
const NARROW = 600, NAMES_SHARE = 0.3;
const MOST_INTERVALS_WITH_ARROWS = 300, THINNEST_MARK = 2;
const LANE_HEIGHT = ROW_HEIGHT - 2 * ROW_PADDING;

export class TimelineCanvas {
	/** @param {import("./timeline_view.js").TimelineView} view */
	constructor(view) {
		this.view = view;
		this.element = html("canvas");
		this.context = contextOf(this.element);
		this.theme = getComputedStyle(document.documentElement);
		this.left = NAMES_WIDTH;
		this.right = PEAKS_WIDTH;
		this.columns = 1;
		this.scrollTop = 0;
		// One lane's pixels. A rectangle for each column would take most of a frame.
		this.strip = contextOf(html("canvas", { height: LANE_HEIGHT }));
		this.image = new ImageData(1, LANE_HEIGHT);
		/** @type {Map<Row, import("./lanes.js").Samples>} of the rows that were last painted */
		this.samples = new Map();
	}

	/** @param {number} time */
	xOf(time) {
		return this.left + (time - this.view.from) / this.view.length * this.columns;
	}

	/** @param {number} x */
	timeAt(x) {
		return this.view.from + (x - this.left) / this.columns * this.view.length;
	}

	/** @param {number} index of a row */
	topOf(index) {
		return RULER_HEIGHT + index * ROW_HEIGHT - this.scrollTop;
	}

	/** @param {number} y */
	rowAt(y) {
		return y < RULER_HEIGHT ? -1 : Math.floor((y - RULER_HEIGHT + this.scrollTop) / ROW_HEIGHT);
	}

	/** @param {string} name of a colour in style.css */
	use(name) {
		this.context.fillStyle = this.theme.getPropertyValue(`--${name}`);
	}

	/** The states' colours, as an image's pixels have them. */
	stateColours() {
		const bytes = STATES.flatMap(({ name }) => {
			const hex = `${this.theme.getPropertyValue(`--${name}`).trim()}ff`;

			return [1, 3, 5, 7].map(at => parseInt(hex.slice(at, at + 2), 16));
		});

		return new Uint32Array(new Uint8Array(bytes).buffer);
	}

	/**
	 * @param {HTMLElement} frame what scrolls
	 * @param {number | undefined} cursor the selected time, if there is one
	 */
	paint({ clientWidth: width, clientHeight: height, scrollTop }, cursor) {
		const { element, context, view } = this;

		element.width = Math.round(width * devicePixelRatio);
		element.height = Math.round(height * devicePixelRatio);
		element.style.height = `${height}px`;
		context.scale(devicePixelRatio, devicePixelRatio);
		context.textBaseline = "middle";
		context.imageSmoothingEnabled = false;
		this.left = Math.min(NAMES_WIDTH, Math.round(NAMES_SHARE * width));
		this.right = width < NARROW ? 0 : PEAKS_WIDTH;
		this.columns = Math.max(width - this.left - this.right, 1);
		this.scrollTop = Math.round(scrollTop);

		const first = this.rowAt(RULER_HEIGHT);
		const rows = view.rows.slice(first, this.rowAt(height) + 1);
		const colours = this.stateColours(), step = view.length / this.columns;

		if (this.image.width !== this.columns)
			this.image = new ImageData(this.strip.canvas.width = this.columns, LANE_HEIGHT);
		this.samples = new Map(rows.map(row =>
			[row, resample(row.lane, this.samples.get(row), view.from, step, this.columns)]));
		if (cursor !== undefined) {
			this.use("highlight");
			context.fillRect(0, this.topOf(view.current), width, ROW_HEIGHT);
		}
		[...this.samples].forEach(([row, { shares }], i) => {
			this.paintName(row, this.topOf(first + i));
			this.paintLane(row, shares, colours, this.topOf(first + i));
		});
		this.paintMark();
		this.paintArrows(rows, first);
		this.paintRuler(width);
		if (cursor !== undefined && this.xOf(cursor) >= this.left) {
			this.use("text");
			context.fillRect(Math.floor(this.xOf(cursor)), this.topOf(view.current), 1, ROW_HEIGHT);
		}
	}

	/** @param {number} width */
	paintRuler(width) {
		const { context, view } = this, start = view.origin + view.from;
		const least = view.length / this.columns * TICK_SPACING;
		const power = 10 ** Math.floor(Math.log10(least));
		const step = power * ([1, 2, 5].find(digit => digit * power >= least) ?? 10);

		this.use("card");
		context.fillRect(0, 0, width, RULER_HEIGHT);
		this.use("line");
		context.fillRect(0, RULER_HEIGHT - 1, width, 1);
		this.use("faint");
		context.font = `11px ${this.theme.fontFamily}`;
		context.textAlign = "center";
		for (let tick = Math.ceil(start / step); tick * step <= start + view.length; tick++) {
			const x = Math.round(this.xOf(tick * step - view.origin));

			context.fillRect(x, RULER_HEIGHT - 5, 1, 4);
			context.fillText(`${seconds(tick * step, step)} s`, x, 10);
		}
		context.textAlign = "right";
		if (this.right)
			context.fillText("peak", width - 4, 10);
	}

	/**
	 * @param {Row} row
	 * @param {number} top
	 */
	paintName(row, top) {
		const { context } = this, y = top + ROW_HEIGHT / 2, isTop = this.view.top.includes(row);
		const x = isTop ? 18 : 26, detail = this.right ? row.detail : "";

		this.use("faint");
		context.font = `11px ${this.theme.fontFamily}`;
		context.textAlign = "right";
		context.fillText(detail, this.left - 8, y);
		const room = this.left - (detail ? 14 : 4) - context.measureText(detail).width - x;

		context.textAlign = "left";
		if (row.members.length)
			context.fillText(row.open ? "▾" : "▸", 5, y);
		this.use("text");
		context.font = `${isTop ? 600 : 400} 12px ${this.theme.fontFamily}`;
		context.fillText(row.name, x, y, room);
	}

	/**
	 * Each column of pixels stacks the shares of the awake states, scaled to the row's peak.
	 * @param {Row} row
	 * @param {Float64Array} shares
	 * @param {Uint32Array} colours by state
	 * @param {number} top
	 */
	paintLane({ life }, shares, colours, top) {
		const { context, columns, left } = this, born = Math.max(this.xOf(life.from), left);
		const pixels = new Uint32Array(this.image.data.buffer).fill(0);
		const stacked = new Float64Array(columns);

		for (let i = 0; i < shares.length; i++)
			stacked[Math.floor(i / AWAKE_STATES)] += shares[i];
		const peak = Math.max(...stacked);

		for (let x = 0; x < columns; x++) {
			for (let state = AWAKE_STATES - 1; state >= 0; state--) {
				const share = shares[x * AWAKE_STATES + state];
				const reach = Math.max(Math.round(LANE_HEIGHT * stacked[x] / peak), THINNEST_MARK);

				for (let y = LANE_HEIGHT - reach; share > 0 && y < LANE_HEIGHT; y++)
					pixels[y * columns + x] = colours[state];
				stacked[x] -= share;
			}
		}
		this.use("lane");
		context.fillRect(born, top + ROW_PADDING,
			Math.max(Math.min(this.xOf(life.to), left + columns) - born, 0), LANE_HEIGHT);
		this.strip.putImageData(this.image, 0, 0);
		context.drawImage(this.strip.canvas, left, top + ROW_PADDING);
		this.use("faint");
		context.font = `11px ${this.theme.fontFamily}`;
		context.textAlign = "right";
		if (this.right) {
			context.fillText(percent(peak, 1), left + columns + this.right - 4,
				top + ROW_HEIGHT / 2);
		}
	}

	/** Outlines each thread's part in the marked burst or request. */
	paintMark() {
		const { context, view, left, columns } = this;

		context.strokeStyle = this.theme.getPropertyValue("--text");
		for (const { thread, from, to } of view.mark?.path ?? []) {
			const index = view.rows.findIndex(({ id }) => id === thread);
			const [start, end] = [from, to].map(time =>
				Math.min(Math.max(this.xOf(time - view.origin), left), left + columns));

			if (index >= 0 && end > start)
				context.strokeRect(start, this.topOf(index) + 1.5, end - start, ROW_HEIGHT - 3);
		}
	}

	/**
	 * From waker to wakee, once there are few enough to tell apart.
	 * @param {Row[]} rows
	 * @param {number} first the index of the first of them
	 */
	paintArrows(rows, first) {
		const { from, length, rows: all } = this.view, to = from + length;
		// A thread in a folded group uses the group's row.
		const rowOf = new Map(all.flatMap((row, index) =>
			[row, ...row.members].map(({ id }) => [id, index])));
		const ranges = rows.flatMap((row, i) => [row, ...row.members].flatMap(({ id, lane }) =>
			lane instanceof ExactLane && rowOf.get(id) === first + i
				? { lane, index: first + i, start: lane.endedBy(from), end: lane.endedBy(to) }
				: []));
		const intervals = ranges.reduce((sum, { start, end }) => sum + end - start, 0);

		if (intervals > MOST_INTERVALS_WITH_ARROWS)
			return;
		this.use("text");
		for (const { lane, index, start, end } of ranges) {
			for (let i = start; i <= end && i < lane.ends.length; i++) {
				const { from: time, waker } = lane.interval(i), source = rowOf.get(waker);

				if (waker >= 0 && source !== undefined && source !== index &&
					time > from && time < to)
					this.paintArrow(Math.floor(this.xOf(time)) + 0.5, source, index);
			}
		}
	}

	/**
	 * @param {number} x
	 * @param {number} source the index of a row
	 * @param {number} target
	 */
	paintArrow(x, source, target) {
		const { context } = this, down = Math.sign(target - source);
		const tail = this.topOf(source) + ROW_HEIGHT / 2;
		const tip = this.topOf(target) + ROW_HEIGHT / 2 - down * 6;

		context.fillRect(x - 0.5, tail, 1, tip - tail);
		context.beginPath();
		context.arc(x, tail, 2, 0, 2 * Math.PI);
		context.moveTo(x, tip);
		context.lineTo(x - 3, tip - down * 6);
		context.lineTo(x + 3, tip - down * 6);
		context.fill();
	}
}
