// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/windows.h"

#include <math.h>

#include "model/params.h"
#include "model/sample/surges.h"

/* Moves a cut to a wake-up nearby that ends an idle time, so that no request is cut in two. */
static int64_t cut_near(const struct wakeup_index *index, size_t at, size_t reach)
{
	const struct indexed_wakeup *wakeups = index->wakeups.at;

	at = MIN(at, index->wakeups.len - 1);
	for (size_t step = 0; step <= reach; step++) {
		if (step <= at && wakeups[at - step].ends_idle)
			return wakeups[at - step].time_ns;
		if (at + step < index->wakeups.len && wakeups[at + step].ends_idle)
			return wakeups[at + step].time_ns;
	}
	return wakeups[at].time_ns;
}

/* Returns how unlike the target the span of about `size` wake-ups from `first` is. */
static double try_span(const struct wakeup_index *index, const struct usage *target, size_t first,
		       size_t size, struct span *span)
{
	CLEANUP(usage_deinit) struct usage usage;
	size_t reach = (size_t)fmax(WINDOW_CUT_SHARE * size, LEAST_CUT_REACH);

	*span = (struct span){ cut_near(index, first, reach),
			       cut_near(index, first + size, reach) };
	usage_init(&usage, index);
	if (span_length(*span) <= 0)
		return INFINITY;
	usage_add(&usage, index, *span);
	return usage_distance(target, &usage, index);
}

static void find_typical_span(const struct wakeup_index *index, const struct usage *target,
			      size_t size, struct sample_window *window)
{
	size_t candidates =
		CLAMP(WINDOW_SEARCH_THREADS / index->component.threads.len, 2, WINDOW_CANDIDATES);
	size_t stride = MAX((size_t)target->all.activations / candidates, 1), skip = 0;
	double best = INFINITY;

	vec_each(part, &window->stands_for) {
		size_t first = wakeups_before(index, part->from_ns),
		       count = wakeups_within(index, *part);
		size_t latest = MIN(first + count - MIN(size, count),
				    index->wakeups.len - MIN(size + 1, index->wakeups.len));

		for (; skip < count; skip += stride) {
			struct span span;
			double distance =
				try_span(index, target, MIN(first + skip, latest), size, &span);

			if (distance < best) {
				best = distance;
				window->span = span;
			}
		}
		skip -= count;
	}
}

/*
 * Takes over `spans`. One pass through the windows stands for a `visits`th of them. A sole window
 * just loops, so its length need not divide theirs.
 */
static void add_window(const struct wakeup_index *index, span_vec spans, double activations,
		       double visits, bool sole, window_vec *windows)
{
	struct sample_window *window =
		vec_push(windows, { .span = spans.at[0], .stands_for = spans, .visits = visits });
	CLEANUP(usage_deinit) struct usage target;
	double per_visit;

	usage_init(&target, index);
	vec_each(span, &spans)
		usage_add(&target, index, *span);
	per_visit = target.all.activations / visits;
	window->repeats = (uint64_t)fmax(ceil(per_visit / fmax(activations, 1)), 1);
	if (spans.len == 1 && visits <= 1 && window->repeats == 1)
		return;
	find_typical_span(index, &target,
			  MAX(lround(sole ? activations : per_visit / window->repeats), 1), window);
	window->repeats = MAX(llround(ratio(per_visit, wakeups_within(index, window->span))), 1);
}

static void add_segment(const struct wakeup_index *index, struct span segment, double activations,
			bool is_alone, window_vec *windows)
{
	span_vec usual = { 0 }, surges = { 0 };
	double visits, in_surge = 0;

	find_surges(index, segment, activations, &usual, &surges);
	/* Loops do not nest, so only a lone segment can alternate between its two windows. */
	visits = is_alone ? MAX(surges.len, 1) : 1;
	vec_each(span, &surges)
		in_surge += wakeups_within(index, *span);
	in_surge = fmin(in_surge / visits, SURGE_WINDOW_SHARE * activations);
	if (usual.len)
		add_window(index, usual, activations - in_surge, visits, is_alone && !surges.len,
			   windows);
	if (surges.len)
		add_window(index, surges, in_surge, visits, false, windows);
}

size_t choose_windows(const struct wakeup_index *index, size_t activations, window_vec *windows)
{
	AUTO_VEC span_vec segments = { 0 };
	double left = activations;

	find_segments(index, activations, &segments);
	if (index->wakeups.len <= activations) {
		vec_push(windows, { .span = { 0, index->length_ns }, .repeats = 1 });
		return segments.len;
	}
	for (size_t i = 0; i < segments.len; i++) {
		double share = left / (segments.len - i);

		add_segment(index, segments.at[i], share, segments.len == 1, windows);
		left -= fmin(share, wakeups_within(index, segments.at[i]));
	}
	return segments.len;
}

void sample_windows_deinit(window_vec *windows)
{
	vec_each(window, windows)
		vec_free(&window->stands_for);
	vec_free(windows);
}
