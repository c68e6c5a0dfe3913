// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/census.h"

#include <math.h>

enum {
	MOST_VOICES_IN_A_GROUP = 64
};

struct change {
	int64_t time_ns;
	int64_t work_ns; /* negative where the activation ends */
	uint32_t hash;
};

/* An activation's end sorts after its own start, even at one time. */
static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(b->work_ns, a->work_ns) ?: COMPARE(a->hash, b->hash);
}

static void list_wakeups(struct census *census)
{
	AUTO_VEC VEC(struct change) changes = { 0 };
	uint32_t runnable = 0, hash = 0;

	vec_each(id, &census->ensemble.threads) {
		uint32_t own_hash = (*id + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

		vec_each(activation, &census->timeline->tracks.at[*id].activations) {
			vec_push(&changes, { activation->ready_ns, activation->work_ns, own_hash });
			vec_push(&changes, { activation->end_ns, -1, own_hash });
		}
	}
	vec_sort(&changes, compare_changes);
	vec_each(change, &changes) {
		if (change->work_ns >= 0)
			vec_push(&census->wakeups,
				 { change->time_ns, change->work_ns, runnable, hash });
		runnable += change->work_ns >= 0 ? 1 : -1;
		hash ^= change->hash;
	}
}

void census_init(struct census *census, const struct timeline *timeline,
		 const struct ensemble *ensemble)
{
	const struct grouping *grouping = &timeline->workload->grouping;
	AUTO_FREE uint32_t *shared_voice = NEW(uint32_t, grouping->groups.len); /* from 1 */

	*census = (struct census){ .timeline = timeline,
				   .ensemble = *ensemble,
				   .length_ns = first_track(timeline, ensemble)->length_ns };
	vec_unshare(&census->ensemble.threads);
	vec_each(id, &ensemble->threads) {
		uint32_t index = grouping->group_of[*id];
		const struct group *group = &grouping->groups.at[index];

		if (!shared_voice[index] ||
		    (!group->transient && group->threads.len <= MOST_VOICES_IN_A_GROUP))
			shared_voice[index] = ++census->voices;
		vec_push(&census->voice_of, shared_voice[index] - 1);
	}
	list_wakeups(census);
}

void census_deinit(struct census *census)
{
	vec_free(&census->wakeups);
	vec_free(&census->voice_of);
	vec_free(&census->ensemble.threads);
}

void censuses_deinit(census_vec *censuses)
{
	vec_each(census, censuses)
		census_deinit(census);
	vec_free(censuses);
}

void census_profile(const struct census *census, struct profile *profile)
{
	profile_init(profile, (struct span){ 0, census->length_ns });
	for (size_t i = 0; i < census->ensemble.threads.len; i++) {
		vec_each(activation,
			 &census->timeline->tracks.at[census->ensemble.threads.at[i]].activations) {
			profile_add_runnable(profile, activation->ready_ns, activation->end_ns);
			profile_add_work(profile, i, activation->ready_ns, activation->end_ns,
					 activation->work_ns);
			if (activation->whole)
				profile_add_burst(profile, activation->end_ns, activation->work_ns,
						  activation->cause == CAUSE_PEER);
		}
	}
}

size_t census_count_before(const struct census *census, int64_t time_ns)
{
	return vec_count_below(&census->wakeups, time_ns, time_ns);
}

size_t census_count_within(const struct census *census, struct span span)
{
	return census_count_before(census, span.to_ns) - census_count_before(census, span.from_ns);
}

int64_t census_time_of(const struct census *census, size_t index)
{
	return index == 0		     ? 0
	       : index < census->wakeups.len ? census->wakeups.at[index].time_ns
					     : census->length_ns;
}

void usage_init(struct usage *usage, const struct census *census)
{
	*usage = (struct usage){ .by_voice = NEW(struct voice_total, census->voices) };
}

void usage_add(struct usage *usage, const struct census *census, struct span span)
{
	for (size_t i = 0; i < census->ensemble.threads.len; i++) {
		const struct track *track =
			&census->timeline->tracks.at[census->ensemble.threads.at[i]];
		struct voice_total *voice = &usage->by_voice[census->voice_of.at[i]];
		double work_ns, activations;

		if (!track->activations.len)
			continue;
		work_ns = track_work_at(track, span.to_ns) - track_work_at(track, span.from_ns);
		activations = track_count_before(track, span.to_ns) -
			      track_count_before(track, span.from_ns);
		voice->work_ns += work_ns;
		voice->activations += activations;
		usage->all.work_ns += work_ns;
		usage->all.activations += activations;
	}
	usage->length_ns += span_length(span);
}

void usage_deinit(struct usage *usage)
{
	free(usage->by_voice);
}

double usage_distance(const struct usage *a, const struct usage *b, const struct census *census)
{
	struct voice_total gaps = { 0 }, larger = { 0 };
	double scale = ratio(a->length_ns, b->length_ns);

	for (uint32_t voice = 0; voice < census->voices; voice++) {
		const struct voice_total *x = &a->by_voice[voice], *y = &b->by_voice[voice];

		gaps.work_ns += fabs(x->work_ns - scale * y->work_ns);
		larger.work_ns += fmax(x->work_ns, scale * y->work_ns);
		gaps.activations += fabs(x->activations - scale * y->activations);
		larger.activations += fmax(x->activations, scale * y->activations);
	}
	return ratio(gaps.work_ns, larger.work_ns) + ratio(gaps.activations, larger.activations);
}
