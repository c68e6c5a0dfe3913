// SPDX-License-Identifier: GPL-2.0-or-later
// Builds elements. Strings become text nodes and are never parsed, so names stay inert.

/**
 * @typedef {Node | string} Content
 * @typedef {Record<string, string | number>} Attributes
 */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
function fill(node, attributes, children) {
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, String(value));
	node.append(...children);
	return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
export function html(tag, attributes = {}, ...children) {
	return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
export function svg(tag, attributes = {}, ...children) {
	return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Content} label
 * @param {() => void} action
 * @param {Attributes} attributes
 */
export function button(label, action, attributes = {}) {
	const node = html("button", { type: "button", ...attributes }, label);

	node.addEventListener("click", action);
	return node;
}

/** @param {Content[]} children */
export function note(...children) {
	return html("p", { class: "note" }, ...children);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Content[]} children
 */
export function section(id, title, ...children) {
	return html("section", { id }, html("h2", {}, title), ...children);
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
	return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
