// SPDX-License-Identifier: GPL-2.0-or-later
// Lays out a directed graph in columns, after Sugiyama. Nodes take the even columns. An arc has
// a box in each column that it crosses, one of them for its label, so that nothing overlaps.

/**
 * @typedef {{width: number, height: number}} Extent
 * @typedef {Extent & {above: number}} Size `above` is the part of the height above its arcs
 * @typedef {Size & {x: number, y: number, column: number, left: Box[], right: Box[]}} Box
 *     x is its centre, and y the level of its arcs; `left` and `right` are its neighbours
 * @typedef {{from: number, to: number, label: Size}} Arc between two different nodes
 * @typedef {{boxes: Box[], label: Box, backwards: boolean}} Route boxes from left to right
 */

const COLUMN_GAP = 26, BOX_GAP = 12, SWEEPS = 12;

/**
 * Points each arc rightwards, turning those that would close a cycle of earlier ones.
 * @param {number} nodes
 * @param {Arc[]} arcs
 */
function orient(nodes, arcs) {
	const reach = Array.from({ length: nodes }, (_, node) => new Set([node]));

	return arcs.map(({ from, to }) => {
		const [left, right] = reach[to].has(from) ? [to, from] : [from, to];

		for (const reached of reach.filter(set => set.has(left)))
			reach[right].forEach(node => reached.add(node));
		return { left, right };
	});
}

/**
 * @param {number} nodes
 * @param {{left: number, right: number}[]} arcs
 * @returns {number[]}
 */
function rankNodes(nodes, arcs) {
	const ranks = new Array(nodes).fill(0);

	for (let round = 0; round < nodes; round++) {
		for (const { left, right } of arcs)
			ranks[right] = Math.max(ranks[right], ranks[left] + 1);
	}
	// A source moves up to the nearest node that it leads to.
	return ranks.map((rank, node) => {
		const next = arcs.filter(({ left }) => left === node).map(({ right }) => ranks[right]);

		return rank || !next.length ? rank : Math.min(...next) - 1;
	});
}

/**
 * Moves a column's boxes as near to their `y` as they can be without overlapping: boxes that
 * collide are pooled, and the pool goes to the mean of their target positions.
 * @param {Box[]} column
 */
function spread(column) {
	/** @type {{members: {box: Box, offset: number}[], shift: number}[]} */
	const pools = [];
	let top = 0;

	for (const box of column.sort((a, b) => a.y - b.y)) {
		const offset = top + box.above;
		let members = [{ box, offset }], shift = box.y - offset;

		while (pools.length && pools[pools.length - 1].shift > shift) {
			members = [...pools.splice(-1)[0].members, ...members];
			shift = members.reduce((sum, m) => sum + m.box.y - m.offset, 0) / members.length;
		}
		pools.push({ members, shift });
		top += box.height + BOX_GAP;
	}
	for (const { members, shift } of pools)
		members.forEach(({ box, offset }) => box.y = offset + shift);
}

/**
 * Moves each box level with its neighbours, which also undoes most crossings.
 * @param {Box[][]} columns
 */
function straighten(columns) {
	for (let sweep = 0; sweep <= SWEEPS; sweep++) {
		for (const column of sweep % 2 ? [...columns].reverse() : columns) {
			for (const box of column) {
				const near = sweep % 2 ? box.right : box.left;

				if (near.length)
					box.y = near.reduce((sum, { y }) => sum + y, 0) / near.length;
			}
			spread(column);
		}
	}
}

/**
 * Sets each x, and moves the whole to the origin.
 * @param {Box[][]} columns
 * @returns {Extent}
 */
function placeColumns(columns) {
	const boxes = columns.flat(), top = Math.min(...boxes.map(box => box.y - box.above));
	let x = 0;

	for (const column of columns) {
		const width = Math.max(0, ...column.map(box => box.width));

		column.forEach(box => Object.assign(box, { x: x + width / 2, y: box.y - top, width }));
		x += width + COLUMN_GAP;
	}
	return {
		width: Math.max(x - COLUMN_GAP, 0),
		height: Math.max(0, ...boxes.map(box => box.y - box.above + box.height)),
	};
}

/**
 * @param {Size[]} sizes of the nodes; each is widened to its column
 * @param {Arc[]} arcs those that matter most first
 * @returns {Extent & {nodes: Box[], routes: Route[]}}
 */
export function layOut(sizes, arcs) {
	const oriented = orient(sizes.length, arcs), ranks = rankNodes(sizes.length, oriented);
	/** @type {Box[][]} */
	const columns = Array.from({ length: 2 * Math.max(-1, ...ranks) + 1 }, () => []);
	/** @type {(size: Size, column: number) => Box} */
	const addBox = ({ width, height, above }, column) => {
		const box = { width, height, above, x: 0, y: 0, column, left: [], right: [] };

		columns[column].push(box);
		return box;
	};
	const nodes = sizes.map((size, node) => addBox(size, 2 * ranks[node]));
	const routes = oriented.map(({ left, right }, i) => {
		const boxes = [nodes[left], addBox(arcs[i].label, nodes[left].column + 1)];

		for (let column = nodes[left].column + 2; column < nodes[right].column; column++)
			boxes.push(addBox({ width: 0, height: 2, above: 1 }, column));
		boxes.push(nodes[right]);
		for (let step = 1; step < boxes.length; step++) {
			boxes[step - 1].right.push(boxes[step]);
			boxes[step].left.push(boxes[step - 1]);
		}
		return { boxes, label: boxes[1], backwards: left !== arcs[i].from };
	});

	straighten(columns);
	return { ...placeColumns(columns), nodes, routes };
}
