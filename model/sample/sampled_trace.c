// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/sample/sampled_trace.h"

#include <math.h>

#include "model/params.h"
#include "model/sample/low_rate_threads.h"
#include "model/sample/message_loop.h"

struct need {
	size_t activations, index;
};

/* A lone periodic thread needs few activations if its bursts are much alike. */
static size_t need_of(const struct wakeup_index *index)
{
	const struct histogram *bursts = &index->profile.bursts;
	double spread = fmax(
		ratio(histogram_quantile_by_sum(bursts, 0.95), histogram_quantile(bursts, 0.05)),
		1);

	if (index->component.by_messages)
		return MOST_LOOP_MESSAGES;
	return (size_t)fmin(index->wakeups.len, index->component.solo
							? STEADY_ACTIVATIONS * spread * spread
							: INFINITY);
}

static int compare_needs(const void *left, const void *right)
{
	const struct need *a = left, *b = right;

	return COMPARE(a->activations, b->activations) ?: COMPARE(a->index, b->index);
}

size_t activations_needed(const struct sampled_trace *sampled)
{
	size_t sum = 0;

	vec_each(index, &sampled->indexes)
		sum += need_of(index);
	return sum;
}

size_t *share_out_activations(const struct sampled_trace *sampled, size_t activations)
{
	size_t *shares = NEW(size_t, sampled->indexes.len);
	AUTO_VEC VEC(struct need) needs = { 0 };

	vec_each(index, &sampled->indexes)
		vec_push(&needs, { need_of(index), needs.len });
	vec_sort(&needs, compare_needs);
	for (size_t i = 0; i < needs.len; i++) {
		size_t share = MIN(needs.at[i].activations, activations / (needs.len - i));

		shares[needs.at[i].index] = MAX(share, 1);
		activations -= share;
	}
	return shares;
}

static void set_low_rate_threads_apart(struct sampled_trace *sampled)
{
	for (size_t split = 0, first = 0; split < LOW_RATE_SPLITS; split++) {
		AUTO_FREE size_t *shares =
			share_out_activations(sampled, sampled->options.activations);

		for (size_t end = sampled->indexes.len; first < end; first++) {
			struct wakeup_index rare;

			if (split_off_low_rate_threads(&sampled->indexes.at[first], shares[first],
						       sampled->options.keep_whole, &rare))
				vec_push(&sampled->indexes, rare);
		}
	}
}

/* No window could be cut from among wake-ups that all have one time. */
static struct error *check_clock(const struct wakeup_index *index)
{
	size_t most = MOST_AT_ONE_INSTANT + 2 * index->component.threads.len;

	for (size_t i = most; i < index->wakeups.len; i++) {
		if (index->wakeups.at[i].time_ns == index->wakeups.at[i - most].time_ns)
			return error_coded(
				ERROR_SPAN_UNUSABLE,
				"%s has over %zu wake-ups at one instant, so its clock stood still there",
				index->timeline->workload->trace.name, most);
	}
	return NULL;
}

static int compare_first_threads(const void *left, const void *right)
{
	const struct wakeup_index *a = left, *b = right;

	return COMPARE(a->component.threads.at[0], b->component.threads.at[0]);
}

static bool may_use_messages(const struct unit_of_work *unit,
			     const struct sampling_options *options)
{
	if (options->exact || !options->plays_messages ||
	    (unit->evidence == UNIT_BY_STREAM && !options->has_queues))
		return false;
	/* An open loop's client gets a thread for each connection, so it cannot be resized. */
	return unit->loop != LOOP_OPEN || !options->keep_whole[unit->sources.at[0]];
}

struct error *sample_trace(struct sampled_trace *sampled, struct workload *workload,
			   struct sampling_options options)
{
	CLEANUP(wake_components_deinit) wake_component_vec components = { 0 };
	AUTO_FREE bool *in_message_loop = NEW(bool, workload->grouping.groups.len);

	*sampled = (struct sampled_trace){ .options = options };
	if (may_use_messages(&workload->unit, &options))
		find_message_loop(workload, in_message_loop);
	TRY(find_wake_components(workload, options.exact ? 0 : options.most_solos,
				 options.keep_whole, in_message_loop, &components));
	timeline_init(&sampled->timeline, workload, &components,
		      options.exact ? INFINITY : TIMELINE_ACTIVATIONS);
	vec_each(component, &components)
		wakeup_index_init(vec_push(&sampled->indexes, (struct wakeup_index){ 0 }),
				  &sampled->timeline, component);
	vec_each(index, &sampled->indexes)
		TRY(check_clock(index));
	if (!options.exact)
		set_low_rate_threads_apart(sampled);
	vec_sort(&sampled->indexes, compare_first_threads);
	return NULL;
}

void sampled_trace_deinit(struct sampled_trace *sampled)
{
	vec_each(index, &sampled->indexes)
		wakeup_index_deinit(index);
	vec_free(&sampled->indexes);
	timeline_deinit(&sampled->timeline);
}
