// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/reshape.h"

#include <math.h>

#include "model/metrics/histogram.h"
#include "model/params.h"

/* What one rate class has in the excerpt, and what it should have. */
struct rate_class {
	VEC(struct burst *) bursts;
	struct histogram target;
	double target_work_ns;
};

static void stretch_time(struct excerpt *excerpt, double factor)
{
	excerpt->length_ns = MAX(llround(excerpt->length_ns * factor), 1);
	vec_each(thread, &excerpt->threads) {
		vec_each(burst, &thread->bursts) {
			burst->ready_ns = llround(burst->ready_ns * factor);
			burst->end_ns = llround(burst->end_ns * factor);
			burst->blocked_ns = llround(burst->blocked_ns * factor);
		}
	}
}

static void add_target(struct rate_class *rate_class, const struct track *track,
		       const span_vec *spans)
{
	for (size_t s = 0; s < spans->len && track->activations.len; s++) {
		struct span span = spans->at[s];
		size_t end = track_count_before(track, span.to_ns);

		rate_class->target_work_ns +=
			track_work_at(track, span.to_ns) - track_work_at(track, span.from_ns);
		for (size_t i = track_count_before(track, span.from_ns); i < end; i++) {
			if (track->activations.at[i].whole)
				histogram_add(&rate_class->target,
					      track->activations.at[i].work_ns);
		}
	}
}

/* Whole bursts first, by size. */
static int compare_bursts(const void *left, const void *right)
{
	const struct burst *a = *(struct burst *const *)left, *b = *(struct burst *const *)right;

	return COMPARE(b->whole, a->whole) ?: COMPARE(a->work_ns, b->work_ns) ?: COMPARE(a->ready_ns, b->ready_ns) ?: COMPARE(a->handoff, b->handoff);
}

static void reshape_rate_class(struct rate_class *rate_class, double iteration_share)
{
	AUTO_FREE double *sizes = NEW(double, rate_class->bursts.len);
	double whole_ns = 0, cut_ns = 0, wanted_ns = rate_class->target_work_ns * iteration_share,
	       scale;
	size_t whole = 0;

	vec_sort(&rate_class->bursts, compare_bursts);
	vec_each(burst, &rate_class->bursts) {
		whole += (*burst)->whole;
		*((*burst)->whole ? &whole_ns : &cut_ns) += (*burst)->work_ns;
	}
	/* Where the window's ends cut off much of the work, the whole bursts are no fair sample. */
	if (rate_class->target.count && cut_ns < RESHAPE_CUT_SHARE * whole_ns) {
		histogram_condense(&rate_class->target, sizes, whole);
		for (size_t i = 0; i < whole; i++)
			rate_class->bursts.at[i]->work_ns = sizes[i];
		whole_ns = whole * ratio(rate_class->target.sum, rate_class->target.count);
	}
	scale = CLAMP(ratio(wanted_ns, whole_ns + cut_ns), 1 / RESHAPE_SCALE, RESHAPE_SCALE);
	vec_each(burst, &rate_class->bursts)
		(*burst)->work_ns *= scale;
}

/* A span's ends cut into a period, which would make a clock of 16 ms one of 15.96. */
static struct span whole_cycles(const struct wakeup_index *index, struct span span)
{
	const struct indexed_wakeup *wakeups = index->wakeups.at;
	size_t first = wakeups_before(index, span.from_ns), end = wakeups_before(index, span.to_ns);
	struct span whole;

	/* One at the very start stands for work that was under way. */
	while (first < end && (!wakeups[first].ends_idle || !wakeups[first].time_ns))
		first++;
	while (first < end && !wakeups[end - 1].ends_idle)
		end--;
	if (first == end)
		return span;
	whole = (struct span){ wakeups[first].time_ns, wakeups[end - 1].time_ns };
	return span_length(whole) > WHOLE_CYCLES_SHARE * span_length(span) ? whole : span;
}

void reshape_excerpt(struct excerpt *excerpt, const struct wakeup_index *index,
		     const struct sample_window *window)
{
	const index_vec *threads = &index->component.threads;
	AUTO_FREE struct rate_class *rate_classes = NEW(struct rate_class, index->rate_classes);
	const uint32_t *rate_class_of = index->rate_class_of.at;
	double all_ns = 0, cycles_ns = 0, all_wakeups = 0,
	       wakeups = wakeups_within(index, window->span);

	if (!window->stands_for.len)
		return;
	vec_each(span, &window->stands_for) {
		struct span cycles = whole_cycles(index, *span);

		all_ns += span_length(*span);
		cycles_ns += span_length(cycles);
		all_wakeups += wakeups_within(index, cycles);
	}
	/* A surge's length is not in proportion to its wake-ups: a pause has hardly any. */
	if (window->repeats == 1 && window->visits > 1)
		stretch_time(excerpt, all_ns / window->visits / excerpt->length_ns);
	else if (wakeups && all_wakeups)
		stretch_time(excerpt, cycles_ns * wakeups / all_wakeups / excerpt->length_ns);
	for (size_t i = 0; i < threads->len; i++)
		add_target(&rate_classes[rate_class_of[i]],
			   &index->timeline->tracks.at[threads->at[i]], &window->stands_for);
	vec_each(thread, &excerpt->threads) {
		uint32_t class = rate_class_of[wake_component_find(&index->component, thread->id)];

		vec_each(burst, &thread->bursts)
			vec_push(&rate_classes[class].bursts, burst);
	}
	for (struct rate_class *rate_class = rate_classes;
	     rate_class < rate_classes + index->rate_classes; rate_class++) {
		if (rate_class->bursts.len)
			reshape_rate_class(rate_class, ratio(excerpt->length_ns, all_ns));
		vec_free(&rate_class->bursts);
		histogram_deinit(&rate_class->target);
	}
}
