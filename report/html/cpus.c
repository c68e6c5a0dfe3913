// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/html/cpus.h"

#include "core/json.h"

enum {
	MOST_STAYS = 10000
};

struct collector {
	struct span span;
	VEC(struct stay) stays;
	size_t omitted;
};

static int compare_starts(const void *left, const void *right)
{
	const struct stay *a = left, *b = right;

	return COMPARE(a->span.from_ns, b->span.from_ns) ?: COMPARE(a->cpu, b->cpu) ?: COMPARE(a->kind, b->kind);
}

static int compare_lengths(const void *left, const void *right)
{
	const struct stay *a = left, *b = right;

	return COMPARE(span_length(b->span), span_length(a->span)) ?: compare_starts(a, b);
}

static void keep_longest(struct collector *collector)
{
	if (collector->stays.len <= MOST_STAYS)
		return;
	vec_sort(&collector->stays, compare_lengths);
	collector->omitted += collector->stays.len - MOST_STAYS;
	collector->stays.len = MOST_STAYS;
}

static void collect(void *context, const struct stay *stay)
{
	struct collector *collector = context;

	if ((stay->kind == STAY_NEIGHBOUR || stay->kind == STAY_INTERRUPT) &&
	    span_overlap(collector->span, stay->span.from_ns, stay->span.to_ns))
		vec_push(&collector->stays, *stay);
	if (collector->stays.len == 2 * MOST_STAYS)
		keep_longest(collector);
}

void add_stays(json_object *timeline, struct workload *workload)
{
	struct collector collector = { .span = workload->summary.span };
	json_object *list = json_add_array(timeline, "stays");

	trace_scan_stays(&workload->trace, collect, &collector);
	keep_longest(&collector);
	vec_sort(&collector.stays, compare_starts);
	vec_each(stay, &collector.stays) {
		json_object *row = json_object_new_array();

		json_add_int(row, NULL, stay->cpu);
		json_add_int(row, NULL, stay->span.from_ns - collector.span.from_ns);
		json_add_int(row, NULL, span_length(stay->span));
		json_add_text(row, NULL, stay->kind == STAY_INTERRUPT ? "interrupts" : stay->name);
		json_add_int(row, NULL, stay->thread);
		json_add(list, NULL, json_on_one_line(row));
	}
	json_add_int(timeline, "stays_omitted", collector.omitted);
	vec_free(&collector.stays);
}
