// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/low_rate_threads.h"

#include "model/params.h"
#include "model/sample/windows.h"

/* Counts a wake-up for the waker too: a thread that seldom blocks may wake others all the time. */
static void count_involvement(const struct wakeup_index *index, struct span window,
			      double *by_rate_class)
{
	const struct wake_component *component = &index->component;

	for (size_t i = 0; i < component->threads.len; i++) {
		const struct track *track = &index->timeline->tracks.at[component->threads.at[i]];
		size_t end = track_count_before(track, window.to_ns);

		for (size_t at = track_count_before(track, window.from_ns); at < end; at++) {
			uint32_t waker =
				wake_component_find(component, track->activations.at[at].waker);

			by_rate_class[index->rate_class_of.at[i]]++;
			if (waker != NONE)
				by_rate_class[index->rate_class_of.at[waker]]++;
		}
	}
}

static void sort_by_rate(const struct wakeup_index *index, size_t activations,
			 const bool *keep_whole, struct wake_component *common,
			 struct wake_component *rare)
{
	const struct workload *workload = index->timeline->workload;
	CLEANUP(sample_windows_deinit) window_vec windows = { 0 };
	AUTO_FREE double *overall = NEW(double, index->rate_classes);
	AUTO_FREE double *in_windows = NEW(double, index->rate_classes);

	choose_windows(index, activations, &windows);
	count_involvement(index, (struct span){ 0, index->length_ns }, overall);
	/* A window of its own, such as a pause to collect garbage, shows a rare thread at its true
	 * rate. */
	for (size_t i = 0; windows.len > 1 && i < windows.len; i++)
		count_involvement(index, windows.at[i].span, in_windows);
	for (size_t i = 0; i < index->component.threads.len; i++) {
		uint32_t id = index->component.threads.at[i],
			 rate_class = index->rate_class_of.at[i];
		bool is_rare = overall[rate_class] * ratio(activations, index->wakeups.len) <
				       LOW_RATE_WAKEUPS &&
			       in_windows[rate_class] < 2 &&
			       !keep_whole[workload->grouping.group_of[id]];

		wake_component_add(is_rare ? rare : common, workload, id);
	}
}

bool split_off_low_rate_threads(struct wakeup_index *index, size_t activations,
				const bool *keep_whole, struct wakeup_index *rare)
{
	const struct timeline *timeline = index->timeline;
	struct wake_component common = { 0 }, seldom = { 0 };
	bool split;

	if (index->component.threads.len < 2 || index->component.activations <= activations ||
	    index->component.by_messages)
		return false;
	sort_by_rate(index, activations, keep_whole, &common, &seldom);
	split = common.threads.len && seldom.threads.len;
	if (split) {
		wakeup_index_deinit(index);
		wakeup_index_init(index, timeline, &common);
		wakeup_index_init(rare, timeline, &seldom);
	}
	vec_free(&common.threads);
	vec_free(&seldom.threads);
	return split;
}
