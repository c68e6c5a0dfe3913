// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/wakeup_index.h"

#include <math.h>

#include "model/params.h"

bool group_is_one_rate_class(const struct group *group)
{
	return group->transient || group->threads.len > RATE_CLASSES_IN_A_GROUP;
}

static int compare_wakeups(const void *left, const void *right)
{
	const struct indexed_wakeup *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->work_ns, b->work_ns);
}

static void add_track(struct wakeup_index *index, uint32_t position, const struct track *track)
{
	struct profile *profile = &index->profile;

	vec_each(activation, &track->activations) {
		vec_push(&index->wakeups, { .time_ns = activation->ready_ns,
					    .work_ns = activation->work_ns,
					    .end_ns = activation->end_ns });
		profile_add_runnable(profile, activation->ready_ns, activation->end_ns);
		profile_add_work(profile, position, activation->ready_ns, activation->end_ns,
				 activation->work_ns);
		if (activation->whole)
			profile_add_burst(profile, activation->end_ns, activation->work_ns,
					  activation->cause == CAUSE_PEER);
	}
}

static void mark_ends_of_idle(struct wakeup_index *index)
{
	int64_t busy_until_ns = -1;

	vec_each(wakeup, &index->wakeups) {
		wakeup->ends_idle = wakeup->time_ns > busy_until_ns;
		busy_until_ns = MAX(busy_until_ns, wakeup->end_ns);
	}
}

void wakeup_index_init(struct wakeup_index *index, const struct timeline *timeline,
		       const struct wake_component *component)
{
	const struct grouping *grouping = &timeline->workload->grouping;
	AUTO_FREE uint32_t *shared_rate_class = NEW(uint32_t, grouping->groups.len); /* from 1 */

	*index = (struct wakeup_index){ .timeline = timeline,
					.component = *component,
					.length_ns = first_track(timeline, component)->length_ns };
	vec_unshare(&index->component.threads);
	profile_init(&index->profile, (struct span){ 0, index->length_ns });
	vec_each(id, &component->threads) {
		uint32_t group_id = grouping->group_of[*id];
		const struct group *group = &grouping->groups.at[group_id];

		if (!shared_rate_class[group_id] || !group_is_one_rate_class(group))
			shared_rate_class[group_id] = ++index->rate_classes;
		vec_push(&index->rate_class_of, shared_rate_class[group_id] - 1);
		add_track(index, id - component->threads.at, &timeline->tracks.at[*id]);
	}
	vec_sort(&index->wakeups, compare_wakeups);
	mark_ends_of_idle(index);
	profile_close(&index->profile);
}

void wakeup_index_deinit(struct wakeup_index *index)
{
	profile_deinit(&index->profile);
	vec_free(&index->wakeups);
	vec_free(&index->rate_class_of);
	vec_free(&index->component.threads);
}

size_t wakeups_before(const struct wakeup_index *index, int64_t time_ns)
{
	return vec_count_below(&index->wakeups, time_ns, time_ns);
}

size_t wakeups_within(const struct wakeup_index *index, struct span span)
{
	return wakeups_before(index, span.to_ns) - wakeups_before(index, span.from_ns);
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
