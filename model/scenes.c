// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/scenes.h"

#include <math.h>

/*
 * A window can hold only what happens at least once in its length. Rarer lulls and surges are
 * found as blocks of wake-ups that take unusually long or bring unusually much work.
 */
enum mood {
	MOOD_USUAL,
	MOOD_LULL,
	MOOD_SURGE,
	MOOD_COUNT
};

enum {
	BLOCKS_IN_A_WINDOW = 8,
	SMALLEST_BLOCK = 8,
	MOST_CANDIDATES = 400,
	SEARCH_EFFORT = 40000
};

static const double UNUSUAL = 2.5;	  /* times the median block */
static const double WORTH_A_SCENE = 0.04; /* of the epoch's time or work */

struct block {
	struct span span;
	double work_ns;
	enum mood mood;
};

typedef VEC(struct block) block_vec;

static int compare_times(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static void cut_blocks(const struct census *census, struct span epoch, size_t size,
		       block_vec *blocks)
{
	size_t first = census_count_before(census, epoch.from_ns),
	       end = census_count_before(census, epoch.to_ns);
	size_t count = MAX((end - first) / size, 1), middle = count / 2;
	AUTO_VEC time_vec lengths = { 0 };
	AUTO_VEC time_vec works = { 0 };

	for (size_t i = 0; i < count; i++) {
		size_t from = first + (end - first) * i / count,
		       to = first + (end - first) * (i + 1) / count;
		struct block *block = vec_push(
			blocks,
			{ .span = { i ? census_time_of(census, from) : epoch.from_ns,
				    i + 1 < count ? census_time_of(census, to) : epoch.to_ns } });

		while (from < to)
			block->work_ns += census->wakeups.at[from++].work_ns;
		vec_push(&lengths, span_length(block->span));
		vec_push(&works, block->work_ns);
	}
	vec_sort(&lengths, compare_times);
	vec_sort(&works, compare_times);
	vec_each(block, blocks) {
		if (block->work_ns > UNUSUAL * works.at[middle])
			block->mood = MOOD_SURGE;
		else if (span_length(block->span) > UNUSUAL * lengths.at[middle])
			block->mood = MOOD_LULL;
	}
}

/* Makes a mood's blocks usual if they matter little, or are so common that any window has some. */
static void dismiss_if_ordinary(block_vec *blocks, enum mood mood)
{
	double time_ns = 0, work_ns = 0, all_time_ns = 0, all_work_ns = 0;
	size_t episodes = 0;

	vec_each(block, blocks) {
		all_time_ns += span_length(block->span);
		all_work_ns += block->work_ns;
		if (block->mood != mood)
			continue;
		time_ns += span_length(block->span);
		work_ns += block->work_ns;
		episodes += block == blocks->at || block[-1].mood != mood;
	}
	if (fmax(ratio(time_ns, all_time_ns), ratio(work_ns, all_work_ns)) >= WORTH_A_SCENE &&
	    episodes * BLOCKS_IN_A_WINDOW <= blocks->len)
		return;
	vec_each(block, blocks) {
		if (block->mood == mood)
			block->mood = MOOD_USUAL;
	}
}

static void sort_by_mood(const struct census *census, struct span epoch, double activations,
			 span_vec spans[MOOD_COUNT])
{
	AUTO_VEC block_vec blocks = { 0 };

	if (census_count_within(census, epoch) <= activations) {
		vec_push(&spans[MOOD_USUAL], epoch);
		return;
	}
	cut_blocks(census, epoch, MAX((size_t)activations / BLOCKS_IN_A_WINDOW, SMALLEST_BLOCK),
		   &blocks);
	dismiss_if_ordinary(&blocks, MOOD_LULL);
	dismiss_if_ordinary(&blocks, MOOD_SURGE);
	vec_each(block, &blocks) {
		if (block != blocks.at && block[-1].mood == block->mood)
			vec_last(&spans[block->mood])->to_ns = block->span.to_ns;
		else
			vec_push(&spans[block->mood], block->span);
	}
}

/* How badly the state before one wake-up follows on from the state before another. */
static double seam(const struct onset *start, const struct onset *end)
{
	return (start->runnable + end->runnable) *
	       (start->runnable_hash == end->runnable_hash ? 0.25 : 1);
}

/* The wake-up near `index` that makes the best seam with `other`. */
static size_t best_cut_near(const struct census *census, size_t index, size_t reach,
			    const struct onset *other)
{
	const struct onset *wakeups = census->wakeups.at;
	size_t last = census->wakeups.len - 1, best = MIN(index, last);

	index = best;
	for (size_t step = 1; step <= reach; step++) {
		size_t sides[] = { index - MIN(step, index), MIN(index + step, last) };

		for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
			if (seam(other, &wakeups[sides[i]]) < seam(other, &wakeups[best]))
				best = sides[i];
		}
	}
	return best;
}

/* Returns how unlike the target the window of about `size` wake-ups from `first` is. */
static double try_window(const struct census *census, const struct usage *target, size_t first,
			 size_t size, struct span *window)
{
	const struct onset *wakeups = census->wakeups.at;
	CLEANUP(usage_deinit) struct usage usage;
	size_t end;

	first = best_cut_near(census, first, size / 32, &(struct onset){ 0 });
	end = best_cut_near(census, first + size, size / 24, &wakeups[first]);
	*window = (struct span){ wakeups[first].time_ns, wakeups[end].time_ns };
	usage_init(&usage, census);
	if (span_length(*window) <= 0)
		return INFINITY;
	usage_add(&usage, census, *window);
	return usage_distance(target, &usage, census) +
	       2 * seam(&wakeups[first], &wakeups[end]) / (end - first);
}

static void choose_window(const struct census *census, const struct usage *target, size_t size,
			  struct scene *scene)
{
	size_t candidates = CLAMP(SEARCH_EFFORT / census->ensemble.threads.len, 2, MOST_CANDIDATES);
	size_t stride = MAX((size_t)target->all.activations / candidates, 1), skip = 0;
	double best = INFINITY;

	scene->window = scene->stands_for.at[0];
	vec_each(span, &scene->stands_for) {
		size_t first = census_count_before(census, span->from_ns),
		       count = census_count_within(census, *span);

		for (; skip < count; skip += stride) {
			size_t latest =
				MIN(first + count - MIN(size, count),
				    census->wakeups.len - MIN(size + 1, census->wakeups.len));
			struct span window;
			double cost = try_window(census, target, MIN(first + skip, latest), size,
						 &window);

			if (cost < best) {
				best = cost;
				scene->window = window;
			}
		}
		skip -= count;
	}
}

/* Takes over `spans`, which one pass is to stand for a `visits`th of. A sole scene just loops, so
 * its length need not divide theirs. */
static void add_scene(const struct census *census, span_vec spans, double activations,
		      double visits, bool sole, scene_vec *scenes)
{
	struct scene *scene = vec_push(scenes, { .stands_for = spans });
	CLEANUP(usage_deinit) struct usage target;
	double per_visit;

	usage_init(&target, census);
	vec_each(span, &spans)
		usage_add(&target, census, *span);
	per_visit = target.all.activations / visits;
	scene->repeats = fmax(ceil(per_visit / fmax(activations, 1)), 1);
	if (spans.len == 1 && per_visit == target.all.activations && scene->repeats == 1)
		scene->window = spans.at[0];
	else
		choose_window(census, &target,
			      MAX(lround(sole ? activations : per_visit / scene->repeats), 1),
			      scene);
}

static void add_epoch(const struct census *census, struct span epoch, double activations,
		      bool alone, scene_vec *scenes)
{
	span_vec spans[MOOD_COUNT] = { 0 };
	double visits, spent = 0, share[MOOD_COUNT] = { 0 };

	sort_by_mood(census, epoch, activations, spans);
	/* Only the whole pass can loop, so only a lone epoch can let its moods take turns. */
	visits = alone ? MAX(MAX(spans[MOOD_LULL].len, spans[MOOD_SURGE].len), 1) : 1;
	if (spans[MOOD_LULL].len && spans[MOOD_SURGE].len)
		visits = alone ? MIN(spans[MOOD_LULL].len, spans[MOOD_SURGE].len) : 1;
	for (enum mood mood = MOOD_LULL; mood < MOOD_COUNT; mood++) {
		vec_each(span, &spans[mood])
			share[mood] += census_count_within(census, *span) / visits;
		share[mood] = fmin(share[mood], activations / 4);
		spent += share[mood];
	}
	share[MOOD_USUAL] = activations - spent;
	for (enum mood mood = 0; mood < MOOD_COUNT; mood++) {
		if (spans[mood].len)
			add_scene(census, spans[mood], share[mood], visits, alone && !spent,
				  scenes);
	}
}

static double weight_of(const struct census *census, struct span epoch)
{
	return sqrt(census_count_within(census, epoch) + 1);
}

static double share_of(const struct census *census, struct span epoch, double activations,
		       double weights)
{
	return activations * weight_of(census, epoch) / weights;
}

void choose_scenes(const struct census *census, const span_vec *epochs, size_t activations,
		   scene_vec *scenes)
{
	double weights = 0, left = activations;

	if (census->wakeups.len <= activations) {
		vec_push(scenes, { .window = { 0, census->length_ns }, .repeats = 1 });
		return;
	}
	if (!epochs) {
		span_vec all = { 0 };

		vec_push(&all, { 0, census->length_ns });
		add_scene(census, all, activations, 1, true, scenes);
		return;
	}
	vec_each(epoch, epochs)
		weights += weight_of(census, *epoch);
	vec_each(epoch, epochs) {
		double share = share_of(census, *epoch, left, weights);

		add_epoch(census, *epoch, share, epochs->len == 1, scenes);
		left -= fmin(share, census_count_within(census, *epoch));
		weights -= weight_of(census, *epoch);
	}
}

bool needs_several_scenes(const struct census *census, const span_vec *epochs, size_t activations)
{
	span_vec spans[MOOD_COUNT] = { 0 };
	struct span epoch = epochs->at[0];
	size_t moods = 0;

	if (census->wakeups.len <= activations)
		return false;
	if (epochs->len > 1)
		return true;
	sort_by_mood(census, epoch, share_of(census, epoch, activations, weight_of(census, epoch)),
		     spans);
	for (enum mood mood = 0; mood < MOOD_COUNT; mood++) {
		moods += spans[mood].len > 0;
		vec_free(&spans[mood]);
	}
	return moods > 1;
}

void scenes_deinit(scene_vec *scenes)
{
	vec_each(scene, scenes)
		vec_free(&scene->stands_for);
	vec_free(scenes);
}
