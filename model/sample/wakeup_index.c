// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/wakeup_index.h"

#include <math.h>

enum {
	MOST_RATE_CLASSES_IN_A_GROUP = 64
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

static void list_wakeups(struct wakeup_index *index)
{
	AUTO_VEC VEC(struct change) changes = { 0 };
	uint32_t runnable = 0, hash = 0;

	vec_each(id, &index->component.threads) {
		uint32_t own_hash = (*id + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

		vec_each(activation, &index->timeline->tracks.at[*id].activations) {
			vec_push(&changes, { activation->ready_ns, activation->work_ns, own_hash });
			vec_push(&changes, { activation->end_ns, -1, own_hash });
		}
	}
	vec_sort(&changes, compare_changes);
	vec_each(change, &changes) {
		if (change->work_ns >= 0)
			vec_push(&index->wakeups,
				 { change->time_ns, change->work_ns, runnable, hash });
		runnable += change->work_ns >= 0 ? 1 : -1;
		hash ^= change->hash;
	}
}

void wakeup_index_init(struct wakeup_index *index, const struct timeline *timeline,
		       const struct component *component)
{
	const struct grouping *grouping = &timeline->workload->grouping;
	AUTO_FREE uint32_t *shared_rate_class = NEW(uint32_t, grouping->groups.len); /* from 1 */

	*index = (struct wakeup_index){ .timeline = timeline,
					.component = *component,
					.length_ns = first_track(timeline, component)->length_ns };
	vec_unshare(&index->component.threads);
	vec_each(id, &component->threads) {
		uint32_t group_id = grouping->group_of[*id];
		const struct group *group = &grouping->groups.at[group_id];

		if (!shared_rate_class[group_id] ||
		    (!group->transient && group->threads.len <= MOST_RATE_CLASSES_IN_A_GROUP))
			shared_rate_class[group_id] = ++index->rate_classes;
		vec_push(&index->rate_class_of, shared_rate_class[group_id] - 1);
	}
	list_wakeups(index);
}

void wakeup_index_deinit(struct wakeup_index *index)
{
	vec_free(&index->wakeups);
	vec_free(&index->rate_class_of);
	vec_free(&index->component.threads);
}

void wakeup_indexes_deinit(wakeup_index_vec *indexes)
{
	vec_each(index, indexes)
		wakeup_index_deinit(index);
	vec_free(indexes);
}

void wakeup_index_profile(const struct wakeup_index *index, struct profile *profile)
{
	profile_init(profile, (struct span){ 0, index->length_ns });
	for (size_t i = 0; i < index->component.threads.len; i++) {
		vec_each(activation,
			 &index->timeline->tracks.at[index->component.threads.at[i]].activations) {
			profile_add_runnable(profile, activation->ready_ns, activation->end_ns);
			profile_add_work(profile, i, activation->ready_ns, activation->end_ns,
					 activation->work_ns);
			if (activation->whole)
				profile_add_burst(profile, activation->end_ns, activation->work_ns,
						  activation->cause == CAUSE_PEER);
		}
	}
}

size_t wakeups_before(const struct wakeup_index *index, int64_t time_ns)
{
	return vec_count_below(&index->wakeups, time_ns, time_ns);
}

size_t wakeups_within(const struct wakeup_index *index, struct span span)
{
	return wakeups_before(index, span.to_ns) - wakeups_before(index, span.from_ns);
}

int64_t wakeup_time(const struct wakeup_index *index, size_t at)
{
	return at == 0			 ? 0
	       : at < index->wakeups.len ? index->wakeups.at[at].time_ns
					 : index->length_ns;
}

void usage_init(struct usage *usage, const struct wakeup_index *index)
{
	*usage = (struct usage){ .by_rate_class =
					 NEW(struct rate_class_total, index->rate_classes) };
}

void usage_add(struct usage *usage, const struct wakeup_index *index, struct span span)
{
	for (size_t i = 0; i < index->component.threads.len; i++) {
		const struct track *track =
			&index->timeline->tracks.at[index->component.threads.at[i]];
		struct rate_class_total *rate_class =
			&usage->by_rate_class[index->rate_class_of.at[i]];
		double work_ns, activations;

		if (!track->activations.len)
			continue;
		work_ns = track_work_at(track, span.to_ns) - track_work_at(track, span.from_ns);
		activations = track_count_before(track, span.to_ns) -
			      track_count_before(track, span.from_ns);
		rate_class->work_ns += work_ns;
		rate_class->activations += activations;
		usage->all.work_ns += work_ns;
		usage->all.activations += activations;
	}
	usage->length_ns += span_length(span);
}

void usage_deinit(struct usage *usage)
{
	free(usage->by_rate_class);
}

double usage_distance(const struct usage *a, const struct usage *b,
		      const struct wakeup_index *index)
{
	struct rate_class_total gaps = { 0 }, larger = { 0 };
	double scale = ratio(a->length_ns, b->length_ns);

	for (uint32_t rate_class = 0; rate_class < index->rate_classes; rate_class++) {
		const struct rate_class_total *x = &a->by_rate_class[rate_class],
					      *y = &b->by_rate_class[rate_class];

		gaps.work_ns += fabs(x->work_ns - scale * y->work_ns);
		larger.work_ns += fmax(x->work_ns, scale * y->work_ns);
		gaps.activations += fabs(x->activations - scale * y->activations);
		larger.activations += fmax(x->activations, scale * y->activations);
	}
	return ratio(gaps.work_ns, larger.work_ns) + ratio(gaps.activations, larger.activations);
}
