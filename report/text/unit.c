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

void print_unit(FILE *out, const struct unit_of_work *unit, const struct grouping *grouping)
{
	const struct histogram *latencies = &unit->latencies;

	if (unit->loop == LOOP_NONE)
		return;
	fprintf(out, "\nWork:    %.1f %s/s in %s loop", unit->per_s, unit->name,
		unit_true_loop(unit) == LOOP_OPEN ? "an open" : "a closed");
	if (unit->has_pauses)
		fputs(" with pauses", out);
	if (unit->round_trips > 1)
		fprintf(out, ", %u round trips each", unit->round_trips);
	if (unit->evidence == UNIT_BY_REQUESTS)
		fprintf(out, ", at most %u in flight", unit->in_flight);
	if (unit->evidence == UNIT_BY_WAKEUPS)
		fputs(", inferred from wake-ups", out);
	fprintf(out, "\nPath:    %s",
		unit->evidence == UNIT_BY_OUTSIDE_REQUESTS ? "(outside), " : "");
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
			unit->evidence == UNIT_BY_OUTSIDE_REQUESTS ? ", within the server" : "");
}
