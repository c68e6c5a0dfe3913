// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/queue_bound.h"

#include <math.h>

struct queue_ends {
	const struct network *network;
	const demand_vec *demands;
	uint32_t stations[2]; /* the sender and the receiver */
	double items_per_s;
};

/* How many items a thread was seen to get through without blocking, which its queue had held. */
static double longest_run(const struct queue_ends *ends, int end)
{
	const struct demand *demand = &ends->demands->at[ends->stations[end]];

	return ratio(histogram_quantile_by_sum(&demand->segments.at->bursts, 0.99) *
			     ends->items_per_s,
		     demand->load * NS_PER_S);
}

/* -1 for a slice of neither end. */
static int end_of(const struct queue_ends *ends, const struct slice *slice)
{
	uint32_t station = ends->network->station_of[slice->thread];

	return station == ends->stations[0] ? 0 : station == ends->stations[1] ? 1 : -1;
}

/* The items that each end got through between two slices' ends, as their work shows. */
static void count_items(const struct queue_ends *ends, const struct slice *first,
			const struct slice *last, double items[2])
{
	const struct summary *summary = ends->network->grouping->summary;
	struct span span = { first->end_ns, last->end_ns };
	const struct slice *all = summary->kept_slices.at;

	for (const struct slice *slice = first - MIN(first - all, FEW_WAKEUPS);
	     slice <= vec_last(&summary->kept_slices) && slice->ready_ns < span.to_ns; slice++) {
		int end = end_of(ends, slice);
		const struct demand *demand = &ends->demands->at[ends->stations[end > 0]];

		if (end >= 0)
			items[end] += ratio(span_overlap(span, slice->start_ns, slice->end_ns) *
						    ends->items_per_s,
					    demand->load * NS_PER_S);
	}
}

/*
 * A receiver blocks when the queue is empty, and a sender when it is full. From the one to the
 * other, one end gets ahead by the bound. That is clearest where the other end hardly ran.
 * A late wake-up can make a thread block at any level, so the large differences count.
 */
double estimate_queue_bound(const struct network *network, const demand_vec *demands,
			    uint32_t station)
{
	const struct station *receiver = &network->stations.at[station];
	const struct queue_ends ends = {
		network, demands, { receiver->feeder, station }, receiver->visits_per_s
	};
	AUTO_FREE const struct slice **latest =
		NEW(const struct slice *, network->grouping->summary->threads.len);
	CLEANUP(histogram_deinit) struct histogram bounds = { 0 };
	const struct slice *blocked = NULL;

	vec_each(slice, &network->grouping->summary->kept_slices) {
		const struct slice *before = latest[slice->thread];
		double items[2] = { 0 };
		int end = end_of(&ends, slice);

		latest[slice->thread] = slice;
		if (end < 0 || !before || slice->cause != CAUSE_PEER || slice->wait == WAIT_LOCK ||
		    !receiver->has_guarded_queue)
			continue;
		if (blocked && end_of(&ends, blocked) != end && blocked->end_ns < before->end_ns)
			count_items(&ends, blocked, before, items);
		if (items[!end] < items[end] / 2)
			histogram_add(&bounds, llround(items[end] - items[!end]));
		blocked = before;
	}
	if (bounds.count >= FEW_WAKEUPS)
		return CLAMP(histogram_quantile(&bounds, 0.9), 1, MOST_TOKENS);
	return CLAMP(fmin(longest_run(&ends, 0), longest_run(&ends, 1)), 1, MOST_BUFFERED);
}
