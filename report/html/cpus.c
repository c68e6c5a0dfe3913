// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/html/cpus.h"

#include "core/json.h"

enum {
	MOST_INTERVALS = 10000
};

struct collector {
	struct span span;
	VEC(struct cpu_interval) intervals;
	size_t omitted;
};

static int compare_starts(const void *left, const void *right)
{
	const struct cpu_interval *a = left, *b = right;

	return COMPARE(a->span.from_ns, b->span.from_ns) ?: COMPARE(a->cpu, b->cpu) ?: COMPARE(a->kind, b->kind);
}

static int compare_lengths(const void *left, const void *right)
{
	const struct cpu_interval *a = left, *b = right;

	return COMPARE(span_length(b->span), span_length(a->span)) ?: compare_starts(a, b);
}

static void keep_longest(struct collector *collector)
{
	if (collector->intervals.len <= MOST_INTERVALS)
		return;
	vec_sort(&collector->intervals, compare_lengths);
	collector->omitted += collector->intervals.len - MOST_INTERVALS;
	collector->intervals.len = MOST_INTERVALS;
}

static void collect(void *context, const struct cpu_interval *interval)
{
	struct collector *collector = context;

	if ((interval->kind == INTERVAL_NEIGHBOUR || interval->kind == INTERVAL_INTERRUPT) &&
	    span_overlap(collector->span, interval->span.from_ns, interval->span.to_ns))
		vec_push(&collector->intervals, *interval);
	if (collector->intervals.len == 2 * MOST_INTERVALS)
		keep_longest(collector);
}

void add_intervals(json_object *timeline, struct workload *workload)
{
	struct collector collector = { .span = workload->summary.span };
	json_object *list = json_add_array(timeline, "intervals");

	trace_scan_intervals(&workload->trace, collect, &collector);
	keep_longest(&collector);
	vec_sort(&collector.intervals, compare_starts);
	vec_each(interval, &collector.intervals) {
		json_object *row = json_object_new_array();

		json_add_int(row, NULL, interval->cpu);
		json_add_int(row, NULL, interval->span.from_ns - collector.span.from_ns);
		json_add_int(row, NULL, span_length(interval->span));
		json_add_text(row, NULL,
			      interval->kind == INTERVAL_INTERRUPT ? "interrupts" : interval->name);
		json_add_int(row, NULL, interval->thread);
		json_add(list, NULL, json_on_one_line(row));
	}
	json_add_int(timeline, "intervals_omitted", collector.omitted);
	vec_free(&collector.intervals);
}
