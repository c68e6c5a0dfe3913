// SPDX-License-Identifier: GPL-2.0-or-later
// A table that is sorted, filtered and paged, and whose rows can unfold.
import { button, html, note } from "./dom.js";
import { counted, integer } from "./format.js";

/** @typedef {import("./dom.js").Content} Content */

/**
 * @template Row
 * @typedef {object} Column
 * @property {Content} title
 * @property {"text" | "prose" | "code" | "number" | "chart"} kind
 * @property {(row: Row) => Content} show
 * @property {(row: Row) => string | number} [value] to sort by; a string is also filtered by
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {number} [omitted] rows that the file had no room for
 * @property {number} [pageRows]
 * @property {(row: Row) => Content[]} [unfold]
 */

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} value
 * @param {"text" | "prose" | "code"} kind
 * @returns {Column<Row>}
 */
export function textColumn(title, value, kind = "text") {
	return { title, kind, value, show: value };
}

/**
 * @template Row
 * @param {Content} title
 * @param {(row: Row) => number} value
 * @param {(value: number) => string} format
 * @returns {Column<Row>}
 */
export function numberColumn(title, value, format = integer) {
	return { title, kind: "number", value, show: row => format(value(row)) };
}

/** @param {string} kind of a column */
function isNumeric(kind) {
	return kind === "number" || kind === "chart";
}

/** @template Row */
class Table {
	/**
	 * @param {Row[]} rows
	 * @param {Column<Row>[]} columns
	 * @param {TableOptions<Row>} options
	 */
	constructor(rows, columns, { pageRows = 15, unfold }) {
		this.rows = [...rows];
		this.columns = columns;
		this.pageRows = pageRows;
		this.unfold = unfold;
		this.page = 0;
		this.head = html("tr", {}, ...columns.map(column => this.heading(column)));
		this.body = html("tbody");
		this.filter = html("input", {
			type: "search", placeholder: "Filter",
			"aria-label": "Filter rows",
		});
		this.filter.addEventListener("input", () => this.show(0));
		this.position = html("span", { role: "status" });
		this.previous = button("Previous", () => this.show(this.page - 1));
		this.next = button("Next", () => this.show(this.page + 1));
		this.show(0);
	}

	/** @param {Column<Row>} column */
	heading({ title, kind, value }) {
		const cell = html("th", { class: kind, scope: "col" });

		cell.append(value ? button(title, () => this.sort(cell, value, isNumeric(kind))) : title);
		return cell;
	}

	/**
	 * @param {HTMLElement} cell
	 * @param {(row: Row) => string | number} value
	 * @param {boolean} numeric
	 */
	sort(cell, value, numeric) {
		const order = cell.getAttribute("aria-sort");
		const sign = (order ? order === "ascending" : numeric) ? -1 : 1;
		const collator = new Intl.Collator("en", { numeric: true });

		for (const other of this.head.children)
			other.removeAttribute("aria-sort");
		cell.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
		this.rows.sort((a, b) => sign * (numeric ? Number(value(a)) - Number(value(b))
			: collator.compare(String(value(a)), String(value(b)))));
		this.show(0);
	}

	matches() {
		const wanted = this.filter.value.trim().toLowerCase();

		return this.rows.filter(row => this.columns.some(({ kind, value }) =>
			!isNumeric(kind) && value && String(value(row)).toLowerCase().includes(wanted)));
	}

	/** @param {number} page */
	show(page) {
		const rows = this.matches(), last = Math.ceil(rows.length / this.pageRows) - 1;

		this.page = Math.max(Math.min(page, last), 0);
		const first = this.page * this.pageRows;
		const shown = rows.slice(first, first + this.pageRows);

		this.body.replaceChildren(...shown.map(row => this.line(row)));
		this.position.textContent = rows.length
			? `${integer(first + 1)}–${integer(first + shown.length)} of ${integer(rows.length)}`
			: "No row matches";
		// A button that is really disabled would drop the keyboard's focus.
		this.previous.setAttribute("aria-disabled", String(this.page === 0));
		this.next.setAttribute("aria-disabled", String(this.page >= last));
	}

	/** @param {Row} row */
	line(row) {
		const cells = this.columns.map(({ kind, title, show }) => {
			const label = typeof title === "string" ? title : title.textContent ?? "";

			return html("td", { class: kind, "data-label": label }, show(row));
		});
		const line = html("tr", {}, ...cells), unfold = this.unfold;

		if (!unfold)
			return line;
		const inner = html("td", { colspan: cells.length });
		const unfolded = html("tr", { class: "unfolded" }, inner);
		const toggle = button(cells[0].childNodes[0], () => {
			toggle.setAttribute("aria-expanded", String(!unfolded.isConnected));
			if (unfolded.isConnected) {
				unfolded.remove();
			} else {
				inner.replaceChildren(...unfold(row));
				line.after(unfolded);
			}
		}, { "aria-expanded": "false" });

		cells[0].append(toggle);
		return line;
	}
}

/**
 * @template Row
 * @param {string} name
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {TableOptions<Row>} options
 */
export function table(name, rows, columns, options = {}) {
	if (!rows.length)
		return note("None in this span.");
	const { head, body, filter, position, previous, next, pageRows } =
		new Table(rows, columns, options);
	const node = html("div", { class: "table" }, html("div", { class: "scroller" },
		html("table", { "aria-label": name }, html("thead", {}, head), body)));

	if (rows.length > pageRows)
		node.prepend(html("div", { class: "toolbar" }, filter, position, previous, next));
	if (options.omitted) {
		node.append(note(`This leaves out ${counted(options.omitted, "lesser row")}; `,
			html("code", {}, "report --json"), " has them all."));
	}
	return node;
}
