// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/text/unit.h"

#include "core/text.h"
#include "report/text/table.h"

enum {
	MOST_PATH_NAMES = 8
};

static const char *end_name(const struct grouping *grouping, uint32_t group)
{
	return group == NONE ? "(outside)" : grouping->groups.at[group].name;
}

void print_messages(FILE *out, const struct grouping *grouping)
{
	struct table table = { .alignment = "lllr" };

	if (!grouping->flows.len)
		return;
	fputc('\n', out);
	table_add(&table, "SENDER\tRECEIVER\tKIND\tMESSAGES/S");
	vec_each(flow, &grouping->flows)
		table_add(&table, "%s\t%s\t%s\t%.1f", end_name(grouping, flow->sender),
			  end_name(grouping, flow->receiver), message_kind_name(flow->kind),
			  flow_per_s(grouping, flow));
	table_print(&table, out);
}

void print_unit(FILE *out, const struct workload *workload)
{
	const struct unit_of_work *unit = &workload->unit;
	const struct grouping *grouping = &workload->grouping;
	const struct requests *requests = &workload->network.requests;
	bool is_from_outside = unit->kind == UNIT_REQUESTS && requests->are_from_outside;
	const struct histogram *latencies = &unit->latencies;

	if (unit->loop == LOOP_NONE)
		return;
	fprintf(out, "\nWork:    %.1f %s/s in %s loop", unit->per_s, unit->name,
		unit->loop == LOOP_OPEN ? "an open" : "a closed");
	if (unit->kind == UNIT_REQUESTS && unit->clients)
		fprintf(out, " of %u client%s", unit->clients, unit->clients == 1 ? "" : "s");
	if (unit->think_ns >= NS_PER_US)
		fprintf(out, " thinking for %s", text_duration(unit->think_ns).text);
	if (unit->kind == UNIT_REQUESTS && requests->round_trips > 1)
		fprintf(out, ", %u round trips each", requests->round_trips);
	if (unit->kind == UNIT_VISITS)
		fputs(", inferred from wake-ups", out);
	if (unit->kind == UNIT_WORK)
		fputs("; no unit shows, so this is the busiest group's CPU time", out);
	fprintf(out, "\nPath:    %s", is_from_outside ? "(outside), " : "");
	for (size_t i = 0; i < MIN(unit->path.len, MOST_PATH_NAMES); i++)
		fprintf(out, "%s%s", i ? ", " : "", end_name(grouping, unit->path.at[i]));
	if (unit->path.len > MOST_PATH_NAMES)
		fprintf(out, " and %zu more", unit->path.len - MOST_PATH_NAMES);
	fputc('\n', out);
	if (latencies->count)
		fprintf(out, "Latency: p50 %s, p99 %s, longest %s%s\n",
			text_duration(histogram_quantile(latencies, 0.5)).text,
			text_duration(histogram_quantile(latencies, 0.99)).text,
			text_duration(latencies->max).text,
			is_from_outside ? ", within the server" : "");
}
