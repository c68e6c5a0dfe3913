// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/herds.h"

#include <math.h>

/* Enough to decide the 99th percentile of latency. */
static const double HERD_SHARE = 0.01;

enum {
	LEAST_HERD = 8, /* within a millisecond */
	LEAST_GROWTH = 3,
	MOST_WAKEUPS = 1 << 21 /* the start of a longer span stands for all of it */
};

struct wakeup {
	uint32_t group;
	uint32_t together; /* how many of the group's threads woke in that interval */
	int64_t interval;
};

typedef VEC(struct wakeup) wakeup_vec;

struct collector {
	struct span span;
	int64_t interval_ns;
	const uint32_t *group_of;
	int64_t *next_interval; /* by thread, which counts once in each; 0 before its first wake-up
				 */
	wakeup_vec wakeups;
};

static void add_wakeup(struct collector *collector, const struct slice *slice)
{
	int64_t interval = slice->ready_ns / collector->interval_ns;
	int64_t *next = &collector->next_interval[slice->thread];

	/* A player lets all its threads go at once, even those that then wait for good. */
	if (*next && interval >= *next && span_holds(collector->span, slice->ready_ns) &&
	    collector->wakeups.len < MOST_WAKEUPS)
		vec_push(&collector->wakeups,
			 { .group = collector->group_of[slice->thread], .interval = interval });
	*next = interval + 1;
}

static void collect(void *context, const struct slice *slices, size_t count)
{
	struct collector *collector = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		if (collector->group_of[slice->thread] != NONE && slice->cause != CAUSE_RESUMED &&
		    slice->cause != CAUSE_BIRTH && slice->cause != CAUSE_UNKNOWN)
			add_wakeup(collector, slice);
	}
}

static int by_time(const void *left, const void *right)
{
	const struct wakeup *a = left, *b = right;

	return COMPARE(a->group, b->group) ?: COMPARE(a->interval, b->interval);
}

static int by_falling_size(const void *left, const void *right)
{
	const struct wakeup *a = left, *b = right;

	return COMPARE(a->group, b->group) ?: COMPARE(b->together, a->together);
}

static void measure(wakeup_vec *wakeups, uint32_t *sizes)
{
	struct wakeup *at = wakeups->at;

	vec_sort(wakeups, by_time);
	for (size_t first = 0, end = 0; first < wakeups->len;) {
		while (end < wakeups->len && by_time(&at[first], &at[end]) == 0)
			end++;
		for (uint32_t together = end - first; first < end; first++)
			at[first].together = together;
	}
	vec_sort(wakeups, by_falling_size);
	for (size_t first = 0, end = 0; first < wakeups->len; first = end) {
		while (end < wakeups->len && at[end].group == at[first].group)
			end++;
		sizes[at[first].group] = at[first + (size_t)(HERD_SHARE * (end - first))].together;
	}
}

uint32_t *herd_sizes(struct trace *trace, struct span span, int64_t interval_ns,
		     const uint32_t *group_of, uint32_t groups)
{
	AUTO_FREE int64_t *next_interval = NEW(int64_t, trace->threads.len);
	struct collector collector = { span, interval_ns, group_of, next_interval, { 0 } };
	uint32_t *sizes = NEW(uint32_t, groups + 1);

	trace_scan(trace, collect, &collector);
	measure(&collector.wakeups, sizes);
	vec_each(wakeup, &collector.wakeups)
		wakeup->group = groups;
	measure(&collector.wakeups, sizes);
	vec_free(&collector.wakeups);
	return sizes;
}

bool herd_is_new(uint32_t original, uint32_t replay, int64_t interval_ns)
{
	/* Chance alone brings more together in a longer interval. */
	return replay >= LEAST_HERD * sqrt(ratio(interval_ns, NS_PER_MS)) &&
	       replay >= LEAST_GROWTH * original;
}
