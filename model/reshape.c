// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/reshape.h"

#include <math.h>

#include "model/histogram.h"

/* What one voice has in the excerpt, and what it should have. */
struct voice {
	VEC(struct burst *) bursts;
	struct histogram target;
	double target_work_ns;
	double players; /* how many times a lap each burst is played */
};

static void stretch_time(struct excerpt *excerpt, double factor)
{
	excerpt->length_ns = MAX(llround(excerpt->length_ns * factor), 1);
	vec_each(part, &excerpt->parts) {
		vec_each(burst, &part->bursts) {
			burst->ready_ns = llround(burst->ready_ns * factor);
			burst->end_ns = llround(burst->end_ns * factor);
			burst->blocked_ns = llround(burst->blocked_ns * factor);
		}
	}
}

static void add_target(struct voice *voice, const struct track *track, const span_vec *spans)
{
	for (size_t s = 0; s < spans->len && track->activations.len; s++) {
		struct span span = spans->at[s];
		size_t end = track_count_before(track, span.to_ns);

		voice->target_work_ns +=
			track_work_at(track, span.to_ns) - track_work_at(track, span.from_ns);
		for (size_t i = track_count_before(track, span.from_ns); i < end; i++) {
			if (track->activations.at[i].whole)
				histogram_add(&voice->target, track->activations.at[i].work_ns);
		}
	}
}

/* Whole bursts first, by size. */
static int compare_bursts(const void *left, const void *right)
{
	const struct burst *a = *(struct burst *const *)left, *b = *(struct burst *const *)right;

	return COMPARE(b->whole, a->whole) ?: COMPARE(a->work_ns, b->work_ns) ?: COMPARE(a->ready_ns, b->ready_ns) ?: COMPARE(a->handoff, b->handoff);
}

static void reshape_voice(struct voice *voice, double lap_share)
{
	AUTO_FREE double *sizes = NEW(double, voice->bursts.len);
	double whole_ns = 0, cut_ns = 0,
	       wanted_ns = voice->target_work_ns * lap_share / voice->players, scale;
	size_t whole = 0;

	vec_sort(&voice->bursts, compare_bursts);
	vec_each(burst, &voice->bursts) {
		whole += (*burst)->whole;
		*((*burst)->whole ? &whole_ns : &cut_ns) += (*burst)->work_ns;
	}
	/* Where the window's ends cut off much of the work, the whole bursts are no fair sample. */
	if (voice->target.count && cut_ns < whole_ns / 4) {
		histogram_condense(&voice->target, sizes, whole);
		for (size_t i = 0; i < whole; i++)
			voice->bursts.at[i]->work_ns = sizes[i];
		whole_ns = whole * ratio(voice->target.sum, voice->target.count);
	}
	scale = CLAMP(ratio(wanted_ns, whole_ns + cut_ns), 0.5, 2);
	vec_each(burst, &voice->bursts)
		(*burst)->work_ns *= scale;
}

/* A pool's threads become one voice: that of its part. */
static void assign_voices(const struct excerpt *excerpt, const struct census *census,
			  uint32_t *voice_of)
{
	const struct grouping *grouping = &census->timeline->workload->grouping;
	AUTO_FREE uint32_t *pool_voice = NEW(uint32_t, grouping->groups.len); /* from 1 */

	vec_each(part, &excerpt->parts) {
		if (part->pooled)
			pool_voice[grouping->group_of[part->thread]] =
				1 +
				census->voice_of.at[ensemble_find(&census->ensemble, part->thread)];
	}
	for (size_t i = 0; i < census->ensemble.threads.len; i++) {
		uint32_t pooled = pool_voice[grouping->group_of[census->ensemble.threads.at[i]]];

		voice_of[i] = pooled ? pooled - 1 : census->voice_of.at[i];
	}
}

void reshape_excerpt(struct excerpt *excerpt, const struct census *census,
		     const struct scene *scene)
{
	const index_vec *threads = &census->ensemble.threads;
	AUTO_FREE struct voice *voices = NEW(struct voice, census->voices);
	AUTO_FREE uint32_t *voice_of = NEW(uint32_t, threads->len);

	double all_ns = 0, all_wakeups = 0, wakeups = census_count_within(census, scene->window);

	if (!scene->stands_for.len)
		return;
	vec_each(span, &scene->stands_for) {
		all_ns += span_length(*span);
		all_wakeups += census_count_within(census, *span);
	}
	if (wakeups && all_wakeups)
		stretch_time(excerpt, all_ns * wakeups / all_wakeups / excerpt->length_ns);
	assign_voices(excerpt, census, voice_of);
	for (size_t i = 0; i < threads->len; i++)
		add_target(&voices[voice_of[i]], &census->timeline->tracks.at[threads->at[i]],
			   &scene->stands_for);
	vec_each(part, &excerpt->parts) {
		uint32_t index = voice_of[ensemble_find(&census->ensemble, part->thread)];

		voices[index].players = part->players / part->coverage;
		vec_each(burst, &part->bursts)
			vec_push(&voices[index].bursts, burst);
	}
	for (struct voice *voice = voices; voice < voices + census->voices; voice++) {
		if (voice->bursts.len)
			reshape_voice(voice, ratio(excerpt->length_ns, all_ns));
		vec_free(&voice->bursts);
		histogram_deinit(&voice->target);
	}
}
