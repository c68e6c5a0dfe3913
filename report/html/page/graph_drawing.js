// SPDX-License-Identifier: GPL-2.0-or-later
// Draws groups and the wake-ups between them as SVG.
import { contextOf, html, svg } from "./dom.js";
import { counted, percent, rate, shortened } from "./format.js";
import { layOut } from "./layout.js";

/**
 * @typedef {import("./data.js").Group} Group
 * @typedef {import("./data.js").GroupEdge} GroupEdge
 * @typedef {import("./layout.js").Box} Box
 * @typedef {{text: string, style: "name" | "plain" | "faint" | "code"}} Line
 * @typedef {{lines: Line[], width: number, height: number}} Label
 */

const LINE_HEIGHT = 15, NODE_PADDING = 10, LOOP_HEIGHT = 16, ARROW_LENGTH = 8, MARGIN = 6;
const ROW_WIDTH = 1150, LONGEST_FUNCTION = 24, SMALLEST_SCALE = 0.75;

/** @param {GroupEdge} edge */
export function mechanism({ kind, via }) {
	return kind === "lock" ? "lock" : via;
}

class GraphDrawing {
	/**
	 * @param {GroupEdge[]} edges
	 * @param {number} spanNs
	 */
	constructor(edges, spanNs) {
		const theme = getComputedStyle(document.documentElement);
		const text = theme.fontFamily, code = theme.getPropertyValue("--code-font");

		this.edges = edges;
		this.spanNs = spanNs;
		this.ruler = contextOf(html("canvas"));
		this.fonts = {
			name: `600 14px ${text}`, plain: `12px ${text}`, faint: `12px ${text}`,
			code: `11px ${code}`,
		};
	}

	/**
	 * @param {Line[]} lines
	 * @returns {Label}
	 */
	measure(lines) {
		const widths = lines.map(({ text, style }) => {
			this.ruler.font = this.fonts[style];
			return this.ruler.measureText(text).width;
		});

		return { lines, width: Math.max(0, ...widths), height: lines.length * LINE_HEIGHT };
	}

	/** @param {GroupEdge} edge */
	edgeLabel(edge) {
		const ends = [edge.waker_function, edge.wakee_function]
			.map(name => shortened(name || "?", LONGEST_FUNCTION));
		/** @type {Line[]} */
		const lines = [{
			text: `${mechanism(edge)} ${rate(edge.count, this.spanNs)}`,
			style: "plain",
		}];

		if (edge.waker_function || edge.wakee_function)
			lines.push({ text: ends[0], style: "code" }, { text: `→ ${ends[1]}`, style: "code" });
		return this.measure(lines);
	}

	/**
	 * A group's box, with room above for its wake-ups of itself.
	 * @param {Group} group
	 */
	measureNode(group) {
		const loop = this.edges.find(({ waker, wakee }) => waker === group.name && wakee === waker);
		const loopLabel = loop ? this.edgeLabel(loop) : this.measure([]);
		const label = this.measure([
			{ text: group.name, style: "name" },
			{ text: `${group.role} ×${group.thread_count}`, style: "faint" },
			{ text: `${percent(group.run_ns, this.spanNs)} CPU`, style: "faint" },
		]);
		const bodyHeight = label.height + 2 * NODE_PADDING;
		const loopHeight = loop ? LOOP_HEIGHT + loopLabel.height : 0;

		return {
			group, label, loop, loopLabel, bodyHeight,
			width: Math.max(label.width + 2 * NODE_PADDING, loopLabel.width, 90),
			height: loopHeight + bodyHeight, above: loopHeight + bodyHeight / 2,
		};
	}

	/**
	 * @param {Line[]} lines
	 * @param {number} x
	 * @param {number} top
	 */
	texts(lines, x, top) {
		return lines.map(({ text, style }, i) => {
			const node = svg("text", { class: style, x, y: top + (i + 0.75) * LINE_HEIGHT }, text);

			node.style.font = this.fonts[style];
			return node;
		});
	}

	/**
	 * @param {GroupEdge} edge
	 * @param {string} path
	 * @param {{x: number, y: number, degrees: number}} tip
	 * @param {SVGElement[]} texts
	 */
	arrow(edge, path, tip, texts) {
		const weight = Math.sqrt(edge.count / Math.max(...this.edges.map(({ count }) => count)));
		const ends = [[edge.waker, edge.waker_function], [edge.wakee, edge.wakee_function]]
			.map(([group, name]) => name ? `${group} in ${name}` : group);

		return svg("g", { class: `edge ${edge.kind}` },
			svg("title", {}, `${ends.join(" wakes ")}: ${counted(edge.count, "time")}`),
			svg("path", { d: path, "stroke-width": 1 + 1.5 * weight }),
			svg("polygon", {
				points: `0,0 ${-ARROW_LENGTH - 1},-4.5 ${-ARROW_LENGTH - 1},4.5`,
				transform: `translate(${tip.x} ${tip.y}) rotate(${tip.degrees})`,
			}),
			...texts);
	}

	/**
	 * @param {ReturnType<GraphDrawing["measureNode"]>} node
	 * @param {{x: number, y: number, width: number}} place
	 */
	drawNode({ group, label, loop, loopLabel, bodyHeight: height }, { x, y, width }) {
		const top = y - height / 2, bend = top - LOOP_HEIGHT - 2;
		const body = svg("g", { class: `node ${group.role}` },
			svg("rect", { x: x - width / 2, y: top, width, height, rx: 8 }),
			...this.texts(label.lines, x, top + NODE_PADDING));

		return !loop ? [body] : [body, this.arrow(loop,
			`M${x - 16},${top} C${x - 16},${bend} ${x + 12},${bend} ${x + 14},${top - 7}`,
			{ x: x + 16, y: top, degrees: 75 },
			this.texts(loopLabel.lines, x, top - LOOP_HEIGHT - loopLabel.height))];
	}

	/**
	 * @param {GroupEdge} edge
	 * @param {Label} label
	 * @param {import("./layout.js").Route} route
	 */
	drawEdge(edge, label, { boxes, label: labelBox, backwards }) {
		const first = boxes[0], last = boxes[boxes.length - 1], inner = boxes.slice(1, -1);
		const start = { x: first.x + first.width / 2, y: portOf(first, first.right, inner[0]) };
		const end = {
			x: last.x - last.width / 2,
			y: portOf(last, last.left, inner[inner.length - 1]),
		};
		const tip = backwards ? { ...start, degrees: 180 } : { ...end, degrees: 0 };
		let { x, y } = start;

		x += backwards ? ARROW_LENGTH : 0;
		let path = `M${x},${y}`;
		const curveTo = (/** @type {number} */ toX, /** @type {number} */ toY) => {
			path += ` C${(x + toX) / 2},${y} ${(x + toX) / 2},${toY} ${toX},${toY}`;
			y = toY;
		};

		for (const box of inner) {
			curveTo(box.x - box.width / 2, box.y);
			x = box.x + box.width / 2;
			path += ` H${x}`;
		}
		curveTo(end.x - (backwards ? 0 : ARROW_LENGTH), end.y);
		// The line runs under the label's first row, and above its functions.
		return this.arrow(edge, path, tip, [
			...this.texts(label.lines.slice(0, 1), labelBox.x, labelBox.y - labelBox.above),
			...this.texts(label.lines.slice(1), labelBox.x, labelBox.y + 3),
		]);
	}
}

/**
 * The height at which the arc to a neighbour meets a node, so that its arcs do not cross there.
 * @param {Box} node
 * @param {Box[]} neighbours
 * @param {Box} neighbour
 */
function portOf(node, neighbours, neighbour) {
	const above = neighbours.filter(({ y }) => y < neighbour.y).length;

	return node.y + (above - (neighbours.length - 1) / 2) * Math.min(16, 48 / neighbours.length);
}

/**
 * Wraps unconnected nodes into rows: beside the rest of the graph if they fit, or else below it.
 * @param {import("./layout.js").Size[]} sizes
 * @param {import("./layout.js").Extent} rest
 */
function wrapIntoRows(sizes, rest) {
	const rowHeight = Math.max(...sizes.map(({ height }) => height)) + NODE_PADDING;
	const gap = rest.width ? 4 * NODE_PADDING : 0;
	const beside = sizes.reduce((sum, { width }) => sum + width + NODE_PADDING, rest.width + gap) <
		ROW_WIDTH;
	let x = beside ? rest.width + gap : 0, top = beside ? 0 : rest.height + gap / 2;

	return sizes.map(({ width, height, above }) => {
		if (x + width > ROW_WIDTH)
			[x, top] = [0, top + rowHeight];
		x += width + NODE_PADDING;
		const y = top + rowHeight - NODE_PADDING - height + above;

		return { x: x - NODE_PADDING - width / 2, y, width, height, above };
	});
}

/**
 * @param {Group[]} groups
 * @param {GroupEdge[]} edges among those groups; the first decide the direction of flow
 * @param {number} spanNs
 */
export function drawGraph(groups, edges, spanNs) {
	const drawing = new GraphDrawing(edges, spanNs);
	const between = edges.filter(({ waker, wakee }) => waker !== wakee);
	const names = [...new Set(between.flatMap(({ waker, wakee }) => [waker, wakee]))];
	const nodes = groups.map(group => drawing.measureNode(group));
	const joined = names.flatMap(name => nodes.filter(({ group }) => group.name === name));
	const lone = nodes.filter(node => !joined.includes(node));
	const labels = between.map(edge => drawing.edgeLabel(edge));
	const layout = layOut(joined, between.map(({ waker, wakee }, i) => ({
		from: names.indexOf(waker), to: names.indexOf(wakee),
		label: { width: labels[i].width, height: labels[i].height + 5, above: LINE_HEIGHT + 2 },
	})));
	const places = [...layout.nodes, ...wrapIntoRows(lone, layout)];
	const width = Math.max(layout.width, ...places.map(at => at.x + at.width / 2)) + 2 * MARGIN;
	const bottom = Math.max(layout.height, ...places.map(at => at.y - at.above + at.height));
	const height = bottom + 2 * MARGIN;
	const picture = svg("svg", {
		viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, width,
		role: "img", "aria-label": "Which group wakes which",
	},
	...between.map((edge, i) => drawing.drawEdge(edge, labels[i], layout.routes[i])),
	...[...joined, ...lone].flatMap((node, i) => drawing.drawNode(node, places[i])));

	picture.style.minWidth = `${SMALLEST_SCALE * width}px`;
	return picture;
}
