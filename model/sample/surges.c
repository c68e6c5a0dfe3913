// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/surges.h"

#include <math.h>

#include "core/statistics.h"
#include "model/params.h"

/* Consecutive wake-ups, and the work that they began. */
struct block {
	struct span span;
	double work_ns;
	bool is_surge;
};

typedef VEC(struct block) block_vec;

static void cut_blocks(const struct wakeup_index *index, struct span segment, size_t size,
		       block_vec *blocks)
{
	size_t first = wakeups_before(index, segment.from_ns),
	       wakeups = wakeups_within(index, segment);
	size_t count = MAX(wakeups / size, 1);
	AUTO_FREE double *works = NEW(double, count);
	double median_ns;

	for (size_t i = 0; i < count; i++) {
		size_t from = first + wakeups * i / count, to = first + wakeups * (i + 1) / count;
		struct span span = { i ? index->wakeups.at[from].time_ns : segment.from_ns,
				     i + 1 < count ? index->wakeups.at[to].time_ns
						   : segment.to_ns };

		while (from < to)
			works[i] += index->wakeups.at[from++].work_ns;
		vec_push(blocks, { .span = span, .work_ns = works[i] });
	}
	median_ns = statistics_of(works, count).median;
	vec_each(block, blocks)
		block->is_surge = block->work_ns > SURGE_FACTOR * median_ns;
}

/* Not if they matter little, or are so common that any window has some. */
static bool surges_need_a_window(const block_vec *blocks)
{
	double time_ns = 0, work_ns = 0, all_time_ns = 0, all_work_ns = 0;
	size_t episodes = 0;

	vec_each(block, blocks) {
		all_time_ns += span_length(block->span);
		all_work_ns += block->work_ns;
		if (!block->is_surge)
			continue;
		time_ns += span_length(block->span);
		work_ns += block->work_ns;
		episodes += block == blocks->at || !block[-1].is_surge;
	}
	return fmax(ratio(time_ns, all_time_ns), ratio(work_ns, all_work_ns)) >= SURGE_SHARE &&
	       episodes * SURGE_BLOCKS <= blocks->len;
}

void find_surges(const struct wakeup_index *index, struct span segment, double activations,
		 span_vec *usual, span_vec *surges)
{
	AUTO_VEC block_vec blocks = { 0 };

	if (wakeups_within(index, segment) > activations)
		cut_blocks(index, segment,
			   MAX((size_t)activations / SURGE_BLOCKS, SURGE_BLOCK_WAKEUPS), &blocks);
	if (!surges_need_a_window(&blocks)) {
		vec_push(usual, segment);
		return;
	}
	vec_each(block, &blocks) {
		span_vec *spans = block->is_surge ? surges : usual;

		if (block != blocks.at && block[-1].is_surge == block->is_surge)
			vec_last(spans)->to_ns = block->span.to_ns;
		else
			vec_push(spans, block->span);
	}
}
