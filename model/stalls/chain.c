// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/stalls/chain.h"

#include <math.h>

struct loader {
	slice_vec *slices;
	VEC(struct span) windows; /* sorted and apart */
};

static int compare_spans(const void *left, const void *right)
{
	return COMPARE(((const struct span *)left)->from_ns, ((const struct span *)right)->from_ns);
}

static int compare_slices(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return COMPARE(a->thread, b->thread) ?: COMPARE(a->ready_ns, b->ready_ns) ?: COMPARE(a->end_ns, b->end_ns);
}

static void keep_near(void *context, const struct slice *slices, size_t count)
{
	struct loader *loader = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		size_t begun = vec_count_below(&loader->windows, from_ns, slice->end_ns + 1);

		if (begun && loader->windows.at[begun - 1].to_ns >= slice->ready_ns &&
		    loader->slices->len < 2 * CHAIN_SLICES)
			vec_push(loader->slices, *slice);
	}
}

void surroundings_load(struct surroundings *near, struct workload *workload,
		       const struct span *spans, size_t count)
{
	const struct summary *summary = &workload->summary;
	double affordable_ns = ratio((double)CHAIN_SLICES * span_length(summary->span),
				     (double)count * (summary->activations + 1));
	int64_t back_ns = (int64_t)fmin(affordable_ns, CHAIN_REACH_NS);
	struct loader loader = { .slices = &near->slices };
	size_t merged = 0;

	for (size_t i = 0; i < count; i++)
		vec_push(&loader.windows, { spans[i].from_ns - back_ns, spans[i].to_ns });
	vec_sort(&loader.windows, compare_spans);
	vec_each(window, &loader.windows) {
		if (merged && window->from_ns <= loader.windows.at[merged - 1].to_ns)
			loader.windows.at[merged - 1].to_ns =
				MAX(loader.windows.at[merged - 1].to_ns, window->to_ns);
		else
			loader.windows.at[merged++] = *window;
	}
	loader.windows.len = merged;
	trace_scan(&workload->trace, keep_near, &loader);
	vec_sort(&near->slices, compare_slices);
	vec_free(&loader.windows);
}

void surroundings_deinit(struct surroundings *near)
{
	vec_free(&near->slices);
}

/* The one that was under way at a time, or just had been; NULL if there is none. */
static const struct slice *slice_at(const struct surroundings *near, uint32_t thread,
				    int64_t time_ns)
{
	struct slice key = { .thread = thread, .ready_ns = time_ns };
	size_t after = vec_partition_point(&near->slices, i,
					   compare_slices(&near->slices.at[i], &key) < 0);

	if (!after || near->slices.at[after - 1].thread != thread ||
	    near->slices.at[after - 1].end_ns + LOST_WAKER_NS < time_ns)
		return NULL;
	return &near->slices.at[after - 1];
}

static const struct slice *slice_before(const struct surroundings *near, const struct slice *slice)
{
	return slice > near->slices.at && slice[-1].thread == slice->thread && !slice->after_hole
		       ? slice - 1
		       : NULL;
}

static struct chain_link link_up_to(const struct surroundings *near, const struct slice *slice,
				    struct span span)
{
	struct chain_link link = { .span.to_ns = span.to_ns };

	for (;; slice--) {
		const struct slice *before = slice_before(near, slice);
		struct span wait =
			span_intersection((struct span){ slice->ready_ns, slice->start_ns }, span);

		link.run_ns += span_overlap(span, slice->start_ns, slice->end_ns);
		link.waited_ns += MAX(span_length(wait), 0);
		if (span_length(wait) > span_length(link.longest_wait.span))
			link.longest_wait = (struct cpu_wait){ .slice = *slice, .span = wait };
		if (slice->cause == CAUSE_RESUMED && before && before->end_ns == slice->ready_ns &&
		    slice->ready_ns > span.from_ns)
			continue;
		link.first = *slice;
		link.span.from_ns = wait.from_ns;
		link.blocked_ns = before ? slice->ready_ns - before->end_ns : 0;
		return link;
	}
}

void follow_chain(chain_vec *chain, const struct surroundings *near, uint32_t thread,
		  struct span span)
{
	const struct slice *slice;

	while (chain->len < MOST_CHAIN_LINKS && span_length(span) > 0 &&
	       (slice = slice_at(near, thread, span.to_ns))) {
		const struct chain_link *link = vec_push(chain, link_up_to(near, slice, span));

		span.to_ns = link->span.from_ns;
		if (link->first.cause == CAUSE_IO && link->blocked_ns)
			span.to_ns -= link->blocked_ns;
		else
			thread = link->first.waker;
	}
}

void chain_deinit(chain_vec *chain)
{
	vec_each(link, chain)
		cpu_wait_deinit(&link->longest_wait);
	vec_free(chain);
}
