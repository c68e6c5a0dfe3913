// SPDX-License-Identifier: GPL-2.0-or-later
// The timeline's section, and how it answers the mouse and the keyboard.
import { threadNamer } from "./data.js";
import { button, html, note, section } from "./dom.js";
import { counted, duration, seconds } from "./format.js";
import { ExactLane } from "./lanes.js";
import { STATES, stateLabel } from "./states.js";
import { ROW_HEIGHT, RULER_HEIGHT, TimelineCanvas } from "./timeline_canvas.js";
import { describePlace } from "./timeline_tip.js";
import { TimelineView } from "./timeline_view.js";

const TIMELINE_HELP = "Drag or ← → to pan. Ctrl+wheel, double click or + − to zoom, 0 for all. " +
	"↑ ↓ pick a row, Enter folds a group, N and P step through a thread's states.";

class Timeline {
	/** @param {import("./data.js").Report} report */
	constructor(report) {
		this.view = new TimelineView(report);
		this.canvas = new TimelineCanvas(this.view);
		this.nameOf = threadNamer(report);
		// The sheet is as tall as all the rows; the canvas sticks to the frame that scrolls.
		this.sheet = html("div", {}, this.canvas.element);
		this.frame = html("div", {
			class: "timeline", tabindex: 0, role: "application",
			"aria-label": `Timeline. ${TIMELINE_HELP}`,
		}, this.sheet);
		this.tip = html("div", { class: "tip", role: "status", hidden: "" });
		this.range = html("code", { title: "The options that report on just this view" });
		/** @type {{x: number, y: number} | undefined} */
		this.pointer = undefined;
		/** @type {number | undefined} the keyboard's time */
		this.cursor = undefined;
		this.painting = false;
		this.fitRows();
		this.followPointer();
		this.frame.addEventListener("keydown", event => this.press(event));
		this.frame.addEventListener("blur", () => this.update(() => this.cursor = undefined));
		this.frame.addEventListener("scroll", () => this.update());
		new ResizeObserver(() => this.update()).observe(this.frame);
		matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.update());
	}

	fitRows() {
		this.sheet.style.height = `${RULER_HEIGHT + this.view.rows.length * ROW_HEIGHT}px`;
	}

	/**
	 * Makes a change at once, and paints once for all changes in a frame.
	 * @param {() => unknown} [change]
	 */
	update(change) {
		change?.();
		if (this.painting)
			return;
		this.painting = true;
		requestAnimationFrame(() => {
			const { origin, from, length } = this.view;

			this.painting = false;
			this.fitRows();
			this.canvas.paint(this.frame, this.cursor);
			this.range.textContent = `--from ${seconds(origin + from, length / 100)} ` +
				`--to ${seconds(origin + from + length, length / 100)}`;
			this.showTip();
		});
	}

	showTip() {
		const { canvas, view, tip, cursor } = this;
		const at = cursor === undefined ? this.pointer
			: { x: canvas.xOf(cursor), y: canvas.topOf(view.current) + ROW_HEIGHT / 2 };
		const row = at && view.rows[canvas.rowAt(at.y)];

		tip.hidden = !at || !row || at.x < canvas.left || at.x >= canvas.left + canvas.columns;
		if (!at || !row || tip.hidden)
			return;
		const stepping = cursor !== undefined && row.lane instanceof ExactLane;

		tip.replaceChildren(...describePlace(row, {
			time: cursor ?? canvas.timeAt(at.x), origin: view.origin,
			pixelNs: stepping ? 0 : view.length / canvas.columns,
		}, this.nameOf));
		const fits = at.x + 14 + tip.offsetWidth < this.frame.clientWidth;

		tip.style.left = `${Math.max(fits ? at.x + 14 : at.x - 14 - tip.offsetWidth, 0)}px`;
		tip.style.top = `${at.y + 16}px`;
	}

	followPointer() {
		const { canvas, view } = this, { element } = canvas;
		/** @param {MouseEvent} event */
		const anchor = event => Math.max(event.offsetX - canvas.left, 0) / canvas.columns;

		element.addEventListener("pointerdown", event => {
			this.pointer = { x: event.offsetX, y: event.offsetY };
			if (event.offsetX >= canvas.left)
				element.setPointerCapture(event.pointerId);
		});
		element.addEventListener("pointermove", event => {
			const before = this.pointer;

			this.pointer = { x: event.offsetX, y: event.offsetY };
			if (before && element.hasPointerCapture(event.pointerId))
				this.update(() => view.pan((before.x - event.offsetX) / canvas.columns));
			else if (this.cursor !== undefined)
				this.update(() => this.cursor = undefined);
			else
				this.showTip();
		});
		element.addEventListener("pointerleave", () => this.update(() => this.pointer = undefined));
		element.addEventListener("click", event => {
			const index = canvas.rowAt(event.offsetY);

			if (event.offsetX < canvas.left && view.rows[index])
				this.update(() => view.toggle(index));
		});
		element.addEventListener("dblclick", event => {
			if (event.offsetX >= canvas.left)
				this.update(() => view.zoom(4, anchor(event)));
		});
		element.addEventListener("wheel", event => {
			const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
			const turn = Math.max(Math.min(event.deltaY, 50), -50);

			if (event.ctrlKey || event.metaKey)
				this.update(() => view.zoom(2 ** (-turn / 70), anchor(event)));
			else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
				this.update(() => view.pan(sideways / canvas.columns));
			else
				return;
			event.preventDefault();
		}, { passive: false });
	}

	/** @param {number} rows */
	moveBy(rows) {
		const { view, frame } = this;

		view.current = Math.max(Math.min(view.current + rows, view.rows.length - 1), 0);
		const top = view.current * ROW_HEIGHT;

		frame.scrollTop = Math.max(Math.min(frame.scrollTop, top),
			top + ROW_HEIGHT + RULER_HEIGHT - frame.clientHeight);
	}

	/**
	 * @param {number} time the cursor's
	 * @param {boolean} forwards
	 * @returns {number} the middle of the next or the previous interval, if there is one
	 */
	step(time, forwards) {
		const { lane, life } = this.view.rows[this.view.current];

		if (!(lane instanceof ExactLane))
			return time;
		const here = lane.intervalAt(time, life);
		const beyond = forwards ? Math.max(here.to, life.from) : Math.min(here.from, life.to) - 1;

		if (beyond < life.from || beyond >= life.to)
			return time;
		const { from, to } = lane.intervalAt(beyond, life);

		this.view.centre((from + to) / 2);
		return (from + to) / 2;
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const { view } = this, page = Math.floor(this.frame.clientHeight / ROW_HEIGHT) - 2;
		let cursor = this.cursor ?? view.from + view.length / 2;
		const anchor = (cursor - view.from) / view.length;
		/** @param {number} share */
		const pan = share => {
			view.pan(share);
			cursor = view.from + anchor * view.length;
		};
		/** @type {[string[], () => unknown][]} */
		const bindings = [
			[["+", "=", "w"], () => view.zoom(2, anchor)],
			[["-", "s"], () => view.zoom(0.5, anchor)],
			[["0"], () => view.zoom(0)],
			[["arrowleft", "a"], () => pan(-0.2)],
			[["arrowright", "d"], () => pan(0.2)],
			[["arrowup"], () => this.moveBy(-1)],
			[["arrowdown"], () => this.moveBy(1)],
			[["pageup"], () => this.moveBy(-page)],
			[["pagedown"], () => this.moveBy(page)],
			[["home"], () => this.moveBy(-Infinity)],
			[["end"], () => this.moveBy(Infinity)],
			[["enter", " "], () => view.toggle(view.current)],
			[["n"], () => cursor = this.step(cursor, true)],
			[["p"], () => cursor = this.step(cursor, false)],
		];
		const binding = bindings.find(([keys]) => keys.includes(event.key.toLowerCase()));

		if (event.key === "Escape")
			this.update(() => this.cursor = this.pointer = undefined);
		if (!binding || event.ctrlKey || event.metaKey || event.altKey)
			return;
		event.preventDefault();
		this.update(binding[1]);
		this.cursor = cursor;
	}
}

/** @param {import("./data.js").Report} report */
function timelineLimits(report) {
	const { thread_bins: threads, group_bins: groups } = report.timeline, texts = [];

	if (threads && groups) {
		texts.push("There are too many slices for one page, so they are summed in bins: " +
			`${duration(threads.width_ns)} for a thread, ${duration(groups.width_ns)} for a ` +
			"group. For each slice, zoom in and report again with the --from and --to above.");
	} else if (groups && report.groups.some(({ thread_count: count }) => count > 1)) {
		texts.push(`Groups are summed in bins of ${duration(groups.width_ns)}.`);
	}
	if (report.threads_omitted)
		texts.push(`No row is given to ${counted(report.threads_omitted, "less busy thread")}.`);
	return texts.length ? [html("p", { class: "limits" }, texts.join(" "))] : [];
}

/** @param {import("./data.js").Report} report */
export function timelineSection(report) {
	const timeline = new Timeline(report), { view } = timeline;

	return section("timeline", "Timeline",
		html("div", { class: "toolbar" },
			html("div", { class: "legend" }, ...STATES.map(stateLabel)),
			timeline.range,
			button("Zoom in", () => timeline.update(() => view.zoom(3))),
			button("Zoom out", () => timeline.update(() => view.zoom(1 / 3))),
			button("All", () => timeline.update(() => view.zoom(0)))),
		...timelineLimits(report),
		html("div", { class: "tip-holder" }, timeline.frame, timeline.tip),
		note("Height is the share of time, up to the row's peak. ", TIMELINE_HELP));
}
