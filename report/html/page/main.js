// SPDX-License-Identifier: GPL-2.0-or-later
// Puts the page together.
import { readReport } from "./data.js";
import { detailSections } from "./details.js";
import { distributionsSection } from "./distributions.js";
import { html, note } from "./dom.js";
import { graphSection } from "./graph.js";
import { headline } from "./headline.js";
import { momentOf } from "./moment.js";
import { stallsSection } from "./stalls.js";
import { threadsSection } from "./threads.js";
import { timelineSection } from "./timeline.js";

/** @param {HTMLElement} section */
function sectionLink(section) {
	const link = html("a", { href: `#${section.id}` }, section.firstChild?.textContent ?? "");

	// The URL keeps the timeline's moment, if it has one.
	link.addEventListener("click", event => {
		if (momentOf(location.hash)) {
			event.preventDefault();
			section.scrollIntoView();
		}
	});
	return link;
}

/** @param {import("./data.js").Report} report */
function showReport(report) {
	const sections = !report.threads.length ? [] : [
		graphSection(report), timelineSection(report), stallsSection(report),
		threadsSection(report), distributionsSection(report), ...detailSections(report),
	];
	const links = sections.map(sectionLink);

	document.title = `${report.trace} · wlsynth`;
	document.body.append(
		headline(report),
		html("nav", {}, ...links),
		html("main", {}, ...sections.length ? sections : [note("No thread was traced.")]),
		html("footer", {}, note(`wlsynth ${report.version}`)));
}

showReport(readReport());
