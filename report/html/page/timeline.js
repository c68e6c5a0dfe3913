// SPDX-License-Identifier: GPL-2.0-or-later
// The timeline's section, and how it answers the mouse and the keyboard.
import { threadNamer } from "./data.js";
import { button, html, note, section } from "./dom.js";
import { counted, duration, seconds } from "./format.js";
import { ExactLane } from "./lanes.js";
import { allMarks } from "./marks.js";
import { fragmentOf, momentOf } from "./moment.js";
import { explainedWaits } from "./stalls.js";
import { STATES, stateLabel } from "./states.js";
import { ROW_HEIGHT, RULER_HEIGHT, TimelineCanvas } from "./timeline_canvas.js";
import { describePlace } from "./timeline_tip.js";
import { TimelineView } from "./timeline_view.js";
import { waitText } from "./wording.js";

const TIMELINE_HELP = "Drag or ← → to pan. Ctrl+wheel, double click or + − to zoom, 0 for all. " +
	"A click or ↑ ↓ pick a row, Enter folds a group, N and P step through a thread's states.";

const TIP_GAP = 14, CLICK_REACH = 4;
// Browsers limit how often a page may rewrite its URL, so a gesture does that once it rests.
const GESTURE_REST_MS = 250;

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
		/** @type {number | undefined} the selected time */
		this.cursor = undefined;
		this.waits = explainedWaits(report);
		this.marks = allMarks(report);
		this.explanation = html("p", { class: "explanation", role: "status", hidden: "" });
		this.noMatch = html("p", { class: "note", role: "status", hidden: "" }, "No row matches.");
		this.search = html("input", {
			type: "search", placeholder: "Find a row",
			"aria-label": "Find a thread or a group",
		});
		this.search.addEventListener("input", () => {
			this.view.search(this.search.value);
			this.update();
		});
		this.painting = false;
		this.urlTimer = 0;
		this.fitRows();
		this.followPointer();
		this.frame.addEventListener("keydown", event => this.press(event));
		this.followLinks();
		this.frame.addEventListener("scroll", () => this.update());
		new ResizeObserver(() => this.update()).observe(this.frame);
		matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.update());
	}

	fitRows() {
		this.sheet.style.height = `${RULER_HEIGHT + this.view.rows.length * ROW_HEIGHT}px`;
	}

	/**
	 * Makes a change at once, and paints once for all changes in a frame.
	 * @param {() => unknown} [change] to what the URL holds
	 * @param {boolean} [isGesture] whether many more may follow
	 */
	update(change, isGesture) {
		if (change) {
			change();
			clearTimeout(this.urlTimer);
			this.urlTimer = setTimeout(() => this.writeUrl(), isGesture ? GESTURE_REST_MS : 0);
		}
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
			this.explainSelection();
			this.noMatch.hidden = this.view.rows.length > 0;
			this.showTip();
		});
	}

	writeUrl() {
		const { origin, from, length, selected, mark } = this.view;

		history.replaceState(null, "", fragmentOf({
			from: origin + from, to: origin + from + length, row: selected.key, mark: mark?.key,
			at: this.cursor === undefined ? undefined : origin + this.cursor,
		}));
	}

	/** @param {string} fragment */
	goTo(fragment) {
		const moment = momentOf(fragment), { view } = this;

		if (!moment)
			return;
		view.show(moment.from - view.origin, moment.to - view.origin);
		this.search.value = "";
		this.pointer = undefined;
		clearTimeout(this.urlTimer);
		view.mark = this.marks.find(({ key }) => key === moment.mark);
		this.cursor = view.mark && view.revealPath(view.mark);
		if (moment.row || !view.mark)
			this.cursor = view.reveal(moment.row) ? (moment.at ?? 0) - view.origin : undefined;
		this.fitRows();
		this.moveBy(0);
		this.explainSelection();
		this.frame.closest("section")?.scrollIntoView();
		if (!this.explanation.hidden)
			this.explanation.scrollIntoView();
		this.frame.focus({ preventScroll: true });
		this.update();
	}

	followLinks() {
		addEventListener("hashchange", () => this.goTo(location.hash));
		// A link to the moment that the URL already has changes no hash.
		addEventListener("click", ({ target }) => {
			if (target instanceof HTMLAnchorElement && target.hash === location.hash)
				setTimeout(() => this.goTo(location.hash));
		});
		requestAnimationFrame(() => this.goTo(location.hash));
	}

	explainSelection() {
		const { origin, selected, mark } = this.view, at = origin + (this.cursor ?? NaN);
		const wait = this.waits.find(({ thread, at_ns: from, delay_ns: length }) =>
			thread === selected.id && from <= at && at <= from + length);

		this.explanation.textContent = mark?.text ?? (wait ? waitText(wait, this.nameOf) : "");
		this.explanation.hidden = !this.explanation.textContent;
	}

	/** @param {number} factor above 1 to zoom in */
	zoomOnSelection(factor) {
		this.update(() => {
			this.view.zoom(factor);
			if (this.cursor !== undefined)
				this.view.centre(this.cursor);
		});
	}

	showTip() {
		const { canvas, view, tip } = this, cursor = this.pointer ? undefined : this.cursor;
		const at = cursor === undefined ? this.pointer
			: { x: canvas.xOf(cursor), y: canvas.topOf(view.current) + ROW_HEIGHT / 2 };
		const row = at && view.rows[canvas.rowAt(at.y)];

		tip.hidden = !at || !row || at.x < canvas.left || at.x >= canvas.left + canvas.columns ||
			at.y > this.frame.clientHeight;
		if (!at || !row || tip.hidden)
			return;
		const stepping = cursor !== undefined && row.lane instanceof ExactLane;

		tip.replaceChildren(...describePlace(row, {
			time: cursor ?? canvas.timeAt(at.x), origin: view.origin,
			pixelNs: stepping ? 0 : view.length / canvas.columns,
		}, this.nameOf));
		tip.style.left = "0";
		const { offsetWidth: width, offsetHeight: height } = tip;
		const fitsRight = at.x + TIP_GAP + width < this.frame.clientWidth;
		const { top } = this.frame.getBoundingClientRect();
		// Above the frame, it would cover the explanation.
		const fitsBelow = top + at.y + TIP_GAP + height < innerHeight || at.y < TIP_GAP + height;

		tip.style.left = `${Math.max(fitsRight ? at.x + TIP_GAP : at.x - TIP_GAP - width, 0)}px`;
		tip.style.top = `${fitsBelow ? at.y + TIP_GAP : at.y - TIP_GAP - height}px`;
	}

	followPointer() {
		const { canvas, view } = this, { element } = canvas;
		/** @param {MouseEvent} event */
		const anchor = event => Math.max(event.offsetX - canvas.left, 0) / canvas.columns;

		let pressedX = 0;

		element.addEventListener("pointerdown", event => {
			pressedX = event.offsetX;
			this.pointer = { x: event.offsetX, y: event.offsetY };
			if (event.offsetX >= canvas.left)
				element.setPointerCapture(event.pointerId);
		});
		element.addEventListener("pointermove", event => {
			const before = this.pointer;

			this.pointer = { x: event.offsetX, y: event.offsetY };
			if (before && element.hasPointerCapture(event.pointerId))
				this.update(() => view.pan((before.x - event.offsetX) / canvas.columns), true);
			else
				this.showTip();
		});
		element.addEventListener("pointerleave", () => {
			this.pointer = undefined;
			this.showTip();
		});
		element.addEventListener("click", event => {
			const index = canvas.rowAt(event.offsetY);

			if (!view.rows[index] || Math.abs(event.offsetX - pressedX) > CLICK_REACH)
				return;
			this.update(() => {
				view.current = index;
				view.mark = undefined;
				if (event.offsetX < canvas.left)
					view.toggle(index);
				this.cursor = event.offsetX < canvas.left ? this.cursorInView()
					: canvas.timeAt(event.offsetX);
			});
		});
		element.addEventListener("dblclick", event => {
			if (event.offsetX >= canvas.left)
				this.update(() => view.zoom(4, anchor(event)));
		});
		element.addEventListener("wheel", event => {
			const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
			const turn = Math.max(Math.min(event.deltaY, 50), -50);

			if (event.ctrlKey || event.metaKey)
				this.update(() => view.zoom(2 ** (-turn / 70), anchor(event)), true);
			else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
				this.update(() => view.pan(Math.round(sideways) / canvas.columns), true);
			else
				return;
			event.preventDefault();
		}, { passive: false });
	}

	cursorInView() {
		const { cursor = NaN, view: { from, length } } = this;

		return cursor >= from && cursor <= from + length ? cursor : from + length / 2;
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
		const { lane, life } = this.view.selected;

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
		let cursor = this.cursorInView();
		const anchor = (cursor - view.from) / view.length;
		/** @param {number} share */
		const pan = share => {
			view.pan(Math.round(share * this.canvas.columns) / this.canvas.columns);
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
			[["enter", " "], () => view.toggle(Math.max(view.current, 0))],
			[["n"], () => cursor = this.step(cursor, true)],
			[["p"], () => cursor = this.step(cursor, false)],
		];
		const binding = bindings.find(([keys]) => keys.includes(event.key.toLowerCase()));

		if (event.key === "Escape")
			this.update(() => this.cursor = this.pointer = view.mark = undefined);
		if (!binding || !view.rows.length || event.ctrlKey || event.metaKey || event.altKey)
			return;
		event.preventDefault();
		this.update(binding[1], event.repeat);
		this.cursor = cursor;
		this.pointer = undefined;
	}
}

/** @param {import("./data.js").Report} report */
function timelineLimits(report) {
	const { thread_bins: threads, group_bins: groups } = report.timeline;
	const omitted = report.timeline.intervals_omitted;
	const texts = [];

	if (threads && groups) {
		texts.push("There are too many slices for one page, so they are summed in bins: " +
			`${duration(threads.width_ns)} for a thread, ${duration(groups.width_ns)} for a ` +
			"group. For each slice, zoom in and report again with the --from and --to above.");
	} else if (groups && report.groups.some(({ thread_count: count }) => count > 1)) {
		texts.push(`Groups are summed in bins of ${duration(groups.width_ns)}.`);
	}
	if (report.threads_omitted)
		texts.push(`No row is given to ${counted(report.threads_omitted, "less busy thread")}.`);
	if (omitted)
		texts.push(`CPU rows leave out ${counted(omitted, "short slice")} of untraced tasks.`);
	return texts.length ? [html("p", { class: "limits" }, texts.join(" "))] : [];
}

/** @param {import("./data.js").Report} report */
export function timelineSection(report) {
	const timeline = new Timeline(report), { view } = timeline;

	return section("timeline", "Timeline",
		html("div", { class: "toolbar" },
			html("div", { class: "legend" }, ...STATES.map(stateLabel)),
			timeline.search, timeline.range,
			button("Zoom in", () => timeline.zoomOnSelection(3)),
			button("Zoom out", () => timeline.zoomOnSelection(1 / 3)),
			button("All", () => timeline.update(() => view.zoom(0)))),
		...timelineLimits(report),
		timeline.explanation,
		html("div", { class: "tip-holder" }, timeline.frame, timeline.tip),
		timeline.noMatch,
		note("Height is the share of time, up to the row's peak. A CPU's row has, in the " +
			"colour of preemption, the untraced tasks that delayed a thread. ", TIMELINE_HELP));
}
