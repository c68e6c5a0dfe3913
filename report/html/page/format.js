// SPDX-License-Identifier: GPL-2.0-or-later
// Quantities as short text.

/** @param {number} value */
function threeDigits(value) {
	return value >= 99.95 ? integer(value) : value.toFixed(value >= 9.995 ? 1 : 2);
}

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function inUnits(value, step, units) {
	let size = Math.abs(value), unit = 0;

	for (; unit < units.length - 1 && size >= step - 0.5; unit++)
		size /= step;
	return `${value < 0 ? "-" : ""}${unit ? threeDigits(size) : Math.round(size)} ${units[unit]}`;
}

/** @param {number} ns */
export function duration(ns) {
	return inUnits(ns, 1000, ["ns", "µs", "ms", "s"]);
}

/** @param {number} count */
export function bytes(count) {
	return inUnits(count, 1024, ["B", "KB", "MB", "GB", "TB"]);
}

/** @param {number} count */
export function integer(count) {
	return Math.round(count).toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
	return `${integer(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
	const value = whole > 0 ? 100 * part / whole : 0;

	if (value > 0 && value < 0.005)
		return "<0.01%";
	return `${value.toFixed(!value || value >= 99.95 ? 0 : value >= 0.995 ? 1 : 2)}%`;
}

/**
 * @param {number} count
 * @param {number} ns
 */
export function rate(count, ns) {
	const value = ns > 0 ? count * 1e9 / ns : 0;

	return `${!value || value >= 99.95 ? integer(value) : value.toPrecision(value < 1 ? 2 : 3)}/s`;
}

/**
 * Seconds, as --from and --to take them, with the digits that tell apart times a step apart.
 * @param {number} ns
 * @param {number} step
 */
export function seconds(ns, step) {
	return (ns / 1e9).toFixed(Math.min(Math.max(9 - Math.floor(Math.log10(step)), 0), 9));
}

/**
 * @param {string} text
 * @param {number} most characters
 */
export function shortened(text, most) {
	const characters = [...text];

	return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}
