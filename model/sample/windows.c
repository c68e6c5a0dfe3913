// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/windows.h"

#include <math.h>

/*
 * A window can hold only what happens at least once in its length. Rarer lulls and surges are
 * found as blocks of wake-ups that take unusually long or bring unusually much work.
 */
enum load_regime {
	REGIME_USUAL,
	REGIME_LULL,
	REGIME_SURGE,
	REGIME_COUNT
};

enum {
	BLOCKS_IN_A_WINDOW = 8,
	SMALLEST_BLOCK = 8,
	MOST_CANDIDATES = 400,
	SEARCH_EFFORT = 40000
};

static const double UNUSUAL = 2.5;	   /* times the median block */
static const double WORTH_A_WINDOW = 0.04; /* of the segment's time or work */

struct block {
	struct span span;
	double work_ns;
	enum load_regime regime;
};

typedef VEC(struct block) block_vec;

static int compare_times(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static void cut_blocks(const struct wakeup_index *index, struct span segment, size_t size,
		       block_vec *blocks)
{
	size_t first = wakeups_before(index, segment.from_ns),
	       end = wakeups_before(index, segment.to_ns);
	size_t count = MAX((end - first) / size, 1), middle = count / 2;
	AUTO_VEC time_vec lengths = { 0 };
	AUTO_VEC time_vec works = { 0 };

	for (size_t i = 0; i < count; i++) {
		size_t from = first + (end - first) * i / count,
		       to = first + (end - first) * (i + 1) / count;
		struct block *block = vec_push(
			blocks,
			{ .span = { i ? wakeup_time(index, from) : segment.from_ns,
				    i + 1 < count ? wakeup_time(index, to) : segment.to_ns } });

		while (from < to)
			block->work_ns += index->wakeups.at[from++].work_ns;
		vec_push(&lengths, span_length(block->span));
		vec_push(&works, block->work_ns);
	}
	vec_sort(&lengths, compare_times);
	vec_sort(&works, compare_times);
	vec_each(block, blocks) {
		if (block->work_ns > UNUSUAL * works.at[middle])
			block->regime = REGIME_SURGE;
		else if (span_length(block->span) > UNUSUAL * lengths.at[middle])
			block->regime = REGIME_LULL;
	}
}

/* Makes a regime's blocks usual if they matter little, or are so common that any window has some.
 */
static void dismiss_if_ordinary(block_vec *blocks, enum load_regime regime)
{
	double time_ns = 0, work_ns = 0, all_time_ns = 0, all_work_ns = 0;
	size_t episodes = 0;

	vec_each(block, blocks) {
		all_time_ns += span_length(block->span);
		all_work_ns += block->work_ns;
		if (block->regime != regime)
			continue;
		time_ns += span_length(block->span);
		work_ns += block->work_ns;
		episodes += block == blocks->at || block[-1].regime != regime;
	}
	if (fmax(ratio(time_ns, all_time_ns), ratio(work_ns, all_work_ns)) >= WORTH_A_WINDOW &&
	    episodes * BLOCKS_IN_A_WINDOW <= blocks->len)
		return;
	vec_each(block, blocks) {
		if (block->regime == regime)
			block->regime = REGIME_USUAL;
	}
}

static void sort_by_regime(const struct wakeup_index *index, struct span segment,
			   double activations, span_vec spans[REGIME_COUNT])
{
	AUTO_VEC block_vec blocks = { 0 };

	if (wakeups_within(index, segment) <= activations) {
		vec_push(&spans[REGIME_USUAL], segment);
		return;
	}
	cut_blocks(index, segment, MAX((size_t)activations / BLOCKS_IN_A_WINDOW, SMALLEST_BLOCK),
		   &blocks);
	dismiss_if_ordinary(&blocks, REGIME_LULL);
	dismiss_if_ordinary(&blocks, REGIME_SURGE);
	vec_each(block, &blocks) {
		if (block != blocks.at && block[-1].regime == block->regime)
			vec_last(&spans[block->regime])->to_ns = block->span.to_ns;
		else
			vec_push(&spans[block->regime], block->span);
	}
}

/* How badly the state before one wake-up follows on from the state before another. */
static double seam(const struct indexed_wakeup *start, const struct indexed_wakeup *end)
{
	return (start->runnable + end->runnable) *
	       (start->runnable_hash == end->runnable_hash ? 0.25 : 1);
}

/* The wake-up near `at` that makes the best seam with `other`. */
static size_t best_cut_near(const struct wakeup_index *index, size_t at, size_t reach,
			    const struct indexed_wakeup *other)
{
	const struct indexed_wakeup *wakeups = index->wakeups.at;
	size_t last = index->wakeups.len - 1, best = MIN(at, last);

	at = best;
	for (size_t step = 1; step <= reach; step++) {
		size_t sides[] = { at - MIN(step, at), MIN(at + step, last) };

		for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
			if (seam(other, &wakeups[sides[i]]) < seam(other, &wakeups[best]))
				best = sides[i];
		}
	}
	return best;
}

/* Returns how unlike the target the window of about `size` wake-ups from `first` is. */
static double try_window(const struct wakeup_index *index, const struct usage *target, size_t first,
			 size_t size, struct span *window)
{
	const struct indexed_wakeup *wakeups = index->wakeups.at;
	CLEANUP(usage_deinit) struct usage usage;
	size_t end;

	first = best_cut_near(index, first, size / 32, &(struct indexed_wakeup){ 0 });
	end = best_cut_near(index, first + size, size / 24, &wakeups[first]);
	*window = (struct span){ wakeups[first].time_ns, wakeups[end].time_ns };
	usage_init(&usage, index);
	if (span_length(*window) <= 0)
		return INFINITY;
	usage_add(&usage, index, *window);
	return usage_distance(target, &usage, index) +
	       2 * seam(&wakeups[first], &wakeups[end]) / (end - first);
}

static void choose_window(const struct wakeup_index *index, const struct usage *target, size_t size,
			  struct sample_window *sample)
{
	size_t candidates = CLAMP(SEARCH_EFFORT / index->component.threads.len, 2, MOST_CANDIDATES);
	size_t stride = MAX((size_t)target->all.activations / candidates, 1), skip = 0;
	double best = INFINITY;

	sample->span = sample->stands_for.at[0];
	vec_each(span, &sample->stands_for) {
		size_t first = wakeups_before(index, span->from_ns),
		       count = wakeups_within(index, *span);

		for (; skip < count; skip += stride) {
			size_t latest = MIN(first + count - MIN(size, count),
					    index->wakeups.len - MIN(size + 1, index->wakeups.len));
			struct span window;
			double cost =
				try_window(index, target, MIN(first + skip, latest), size, &window);

			if (cost < best) {
				best = cost;
				sample->span = window;
			}
		}
		skip -= count;
	}
}

/* Takes over `spans`, which one pass is to stand for a `visits`th of. A sole sample just loops, so
 * its length need not divide theirs. */
static void add_window(const struct wakeup_index *index, span_vec spans, double activations,
		       double visits, bool sole, window_vec *windows)
{
	struct sample_window *sample = vec_push(windows, { .stands_for = spans });
	CLEANUP(usage_deinit) struct usage target;
	double per_visit;

	usage_init(&target, index);
	vec_each(span, &spans)
		usage_add(&target, index, *span);
	per_visit = target.all.activations / visits;
	sample->repeats = fmax(ceil(per_visit / fmax(activations, 1)), 1);
	if (spans.len == 1 && per_visit == target.all.activations && sample->repeats == 1)
		sample->span = spans.at[0];
	else
		choose_window(index, &target,
			      MAX(lround(sole ? activations : per_visit / sample->repeats), 1),
			      sample);
}

static void add_segment(const struct wakeup_index *index, struct span segment, double activations,
			bool alone, window_vec *windows)
{
	span_vec spans[REGIME_COUNT] = { 0 };
	double visits, spent = 0, share[REGIME_COUNT] = { 0 };

	sort_by_regime(index, segment, activations, spans);
	/* Only the whole pass can loop, so only a lone segment can let its regimes take turns. */
	visits = alone ? MAX(MAX(spans[REGIME_LULL].len, spans[REGIME_SURGE].len), 1) : 1;
	if (spans[REGIME_LULL].len && spans[REGIME_SURGE].len)
		visits = alone ? MIN(spans[REGIME_LULL].len, spans[REGIME_SURGE].len) : 1;
	for (enum load_regime regime = REGIME_LULL; regime < REGIME_COUNT; regime++) {
		vec_each(span, &spans[regime])
			share[regime] += wakeups_within(index, *span) / visits;
		share[regime] = fmin(share[regime], activations / 4);
		spent += share[regime];
	}
	share[REGIME_USUAL] = activations - spent;
	for (enum load_regime regime = 0; regime < REGIME_COUNT; regime++) {
		if (spans[regime].len)
			add_window(index, spans[regime], share[regime], visits, alone && !spent,
				   windows);
	}
}

static double weight_of(const struct wakeup_index *index, struct span segment)
{
	return sqrt(wakeups_within(index, segment) + 1);
}

static double share_of(const struct wakeup_index *index, struct span segment, double activations,
		       double weights)
{
	return activations * weight_of(index, segment) / weights;
}

void choose_windows(const struct wakeup_index *index, const span_vec *segments, size_t activations,
		    window_vec *windows)
{
	double weights = 0, left = activations;

	if (index->wakeups.len <= activations) {
		vec_push(windows, { .span = { 0, index->length_ns }, .repeats = 1 });
		return;
	}
	if (!segments) {
		span_vec all = { 0 };

		vec_push(&all, { 0, index->length_ns });
		add_window(index, all, activations, 1, true, windows);
		return;
	}
	vec_each(segment, segments)
		weights += weight_of(index, *segment);
	vec_each(segment, segments) {
		double share = share_of(index, *segment, left, weights);

		add_segment(index, *segment, share, segments->len == 1, windows);
		left -= fmin(share, wakeups_within(index, *segment));
		weights -= weight_of(index, *segment);
	}
}

bool needs_several_windows(const struct wakeup_index *index, const span_vec *segments,
			   size_t activations)
{
	span_vec spans[REGIME_COUNT] = { 0 };
	struct span segment = segments->at[0];
	size_t regimes = 0;

	if (index->wakeups.len <= activations)
		return false;
	if (segments->len > 1)
		return true;
	sort_by_regime(index, segment,
		       share_of(index, segment, activations, weight_of(index, segment)), spans);
	for (enum load_regime regime = 0; regime < REGIME_COUNT; regime++) {
		regimes += spans[regime].len > 0;
		vec_free(&spans[regime]);
	}
	return regimes > 1;
}

void sample_windows_deinit(window_vec *windows)
{
	vec_each(sample, windows)
		vec_free(&sample->stands_for);
	vec_free(windows);
}
