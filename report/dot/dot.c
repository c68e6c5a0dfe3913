// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>

#include "core/text.h"
#include "report/report.h"

/* Graphviz reads escapes and HTML entities even in a quoted label. */
static void print_escaped(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '&')
			fputs("&amp;", out);
		else
			fprintf(out, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
	}
}

static void print_link(FILE *out, const struct link *link, struct ends ends)
{
	static const char *const styles[] = { [LINK_WORK] = "solid",
					      [LINK_REPLY] = "dashed",
					      [LINK_LOCK] = "dotted",
					      [LINK_RARE] = "dotted" };

	fprintf(out, "\tg%u -> g%u [label=\"%" PRIu64 " %s", link->from, link->to, link->count,
		link->kind == LINK_LOCK ? "lock" : link_mechanism(link));
	if (*ends.waker || *ends.wakee) {
		fputs("\\n", out);
		print_escaped(out, text_function(*ends.waker ? ends.waker : "?").text);
		fputs(" &rarr; ", out);
		print_escaped(out, text_function(*ends.wakee ? ends.wakee : "?").text);
	}
	fprintf(out, "\", style=%s%s];\n", styles[link->kind],
		link->kind == LINK_WORK ? "" : ", constraint=false");
}

void report_dot(FILE *out, struct workload *workload)
{
	const struct grouping *grouping = &workload->grouping;

	fputs("digraph wakeups {\n\trankdir=LR;\n\tnode [shape=box, style=rounded];\n", out);
	vec_each(group, &grouping->groups) {
		fprintf(out, "\tg%td [label=\"", group - grouping->groups.at);
		print_escaped(out, group->name);
		fprintf(out, "\\n%s, %zu thread%s\\n%.1f%% CPU\"];\n", role_name(group->role),
			group->threads.len, group->threads.len == 1 ? "" : "s",
			100 * summary_share(&workload->summary, group->totals.run_ns));
	}
	vec_each(link, &grouping->links)
		print_link(out, link, link_ends(&workload->stack_profile, link));
	fputs("}\n", out);
}
