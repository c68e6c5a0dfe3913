// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/rarities.h"

#include "model/scenes.h"

/* A voice that takes part in fewer of a window's wake-ups would be missed, or overplayed. */
static const double FEWEST_WAKEUPS = 3;

/* Counts a wake-up for the waker too: a thread that seldom blocks may wake others all the time. */
static void count_involvement(const struct census *census, struct span window, double *by_voice)
{
	const struct ensemble *ensemble = &census->ensemble;

	for (size_t i = 0; i < ensemble->threads.len; i++) {
		const struct track *track = &census->timeline->tracks.at[ensemble->threads.at[i]];
		size_t end = track_count_before(track, window.to_ns);

		for (size_t at = track_count_before(track, window.from_ns); at < end; at++) {
			uint32_t waker = ensemble_find(ensemble, track->activations.at[at].waker);

			by_voice[census->voice_of.at[i]]++;
			if (waker != NONE)
				by_voice[census->voice_of.at[waker]]++;
		}
	}
}

static void sort_by_rarity(const struct census *census, size_t activations,
			   const uint32_t *keep_whole, struct ensemble *common,
			   struct ensemble *rare)
{
	const struct workload *workload = census->timeline->workload;
	CLEANUP(scenes_deinit) scene_vec scenes = { 0 };
	AUTO_VEC span_vec epochs = { 0 };
	AUTO_FREE double *overall = NEW(double, census->voices);
	AUTO_FREE double *in_scenes = NEW(double, census->voices);

	find_epochs(census, activations, &epochs);
	choose_scenes(census, &epochs, activations, &scenes);
	count_involvement(census, (struct span){ 0, census->length_ns }, overall);
	/* A scene of its own, such as a pause to collect garbage, shows a rare thread at its true
	 * rate. */
	for (size_t i = 0; scenes.len > 1 && i < scenes.len; i++)
		count_involvement(census, scenes.at[i].window, in_scenes);
	for (size_t i = 0; i < census->ensemble.threads.len; i++) {
		uint32_t id = census->ensemble.threads.at[i], voice = census->voice_of.at[i];
		bool is_rare =
			overall[voice] * ratio(activations, census->wakeups.len) < FEWEST_WAKEUPS &&
			in_scenes[voice] < 2 && !keep_whole[workload->grouping.group_of[id]];

		ensemble_add(is_rare ? rare : common, workload, id);
	}
}

bool split_off_rarities(struct census *census, size_t activations, const uint32_t *keep_whole,
			struct census *rare)
{
	const struct timeline *timeline = census->timeline;
	struct ensemble common = { 0 }, seldom = { 0 };
	bool split;

	if (census->ensemble.threads.len < 2 || census->ensemble.activations <= activations)
		return false;
	sort_by_rarity(census, activations, keep_whole, &common, &seldom);
	split = common.threads.len && seldom.threads.len;
	if (split) {
		census_deinit(census);
		census_init(census, timeline, &common);
		census_init(rare, timeline, &seldom);
	}
	vec_free(&common.threads);
	vec_free(&seldom.threads);
	return split;
}
