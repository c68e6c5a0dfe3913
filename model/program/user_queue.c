// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/user_queue.h"

#include <math.h>

#include "model/analysis/slice_work.h"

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

/* A thread's activations, from a wake-up to its next wait for anything but a lock. */
struct burst {
	struct span span;
	uint32_t station;
	double work_ns, runqueue_ns;
};

typedef VEC(struct burst) burst_vec;

/* In the order of their starts. */
static burst_vec list_bursts(const struct network *network, const demand_vec *demands)
{
	const struct summary *summary = network->grouping->summary;
	AUTO_FREE uint32_t *latest = NEW(uint32_t, summary->threads.len); /* from 1 */
	burst_vec bursts = { 0 };

	vec_each(slice, &summary->kept_slices) {
		uint32_t station = network->station_of[slice->thread];

		if (station != NONE && slice->cause != CAUSE_RESUMED && slice->wait != WAIT_LOCK) {
			vec_push(&bursts, { { slice->ready_ns },
					    station,
					    -demands->at[station].cost_ns,
					    slice->start_ns - slice->ready_ns });
			latest[slice->thread] = bursts.len;
		}
		if (latest[slice->thread]) {
			struct burst *burst = &bursts.at[latest[slice->thread] - 1];

			burst->work_ns += slice_work(&summary->trace->machine, slice);
			burst->span.to_ns = slice->end_ns;
		}
	}
	return bursts;
}

static int compare_ends(const void *left, const void *right)
{
	const struct burst *a = left, *b = right;

	return COMPARE(a->span.to_ns, b->span.to_ns) ?: COMPARE(a->span.from_ns, b->span.from_ns) ?: COMPARE(a->work_ns, b->work_ns);
}

static double items_in_burst(const struct network *network, const struct station *sender,
			     double per_s)
{
	return ratio(per_s,
		     summary_per_s(network->grouping->summary, thread_bursts(&sender->totals)));
}

/* Only a sender that wakes for each item shows when the items arrived. */
static bool does_items_in_bursts(const struct network *network, const struct station *station,
				 const struct demand *demand)
{
	return station->trigger == TRIGGER_MESSAGE && !station->by_messages &&
	       !station->is_closed && !station->is_born && demand->load &&
	       demand->later_bursts.count * RARE_VISITS < station->totals.activations &&
	       SATURATED_SHARE * items_in_burst(network, &network->stations.at[station->feeder],
						station->visits_per_s) <=
		       1;
}

/* Further items are taken to be of the mean size. Returns how many there were in all. */
static double split_burst(struct histogram *items, const struct burst *burst, double mean_ns,
			  double queued)
{
	int64_t count = llround(CLAMP(fmin(queued, burst->work_ns / mean_ns), 1, MOST_TOKENS));

	if (burst->work_ns < fmin(EMPTY_BURST_SHARE * mean_ns, burst->runqueue_ns))
		return 0;
	histogram_add(items, llround(fmax(burst->work_ns - (count - 1) * mean_ns, 0)));
	for (int64_t i = 1; i < count; i++)
		histogram_add(items, llround(mean_ns));
	return count;
}

static void split_bursts(demand_vec *demands, const struct network *network)
{
	AUTO_FREE struct histogram *items = NEW(struct histogram, network->stations.len);
	AUTO_VEC burst_vec by_start = list_bursts(network, demands);
	AUTO_VEC burst_vec by_end = { .at = by_start.at, .len = by_start.len };
	AUTO_FREE double *queued = NEW(double, network->stations.len);
	AUTO_FREE double *further = NEW(double, network->stations.len); /* items, after a first */
	AUTO_FREE double *items_per_s = NEW(double, network->stations.len);
	size_t begun = 0;

	vec_each(sender, &network->stations) {
		vec_each(route, &sender->routes)
			items_per_s[route->to] += route->per_s;
	}
	vec_unshare(&by_end);
	vec_sort(&by_end, compare_ends);
	vec_each(burst, &by_end) {
		uint32_t index = burst->station;
		const struct station *station = &network->stations.at[index];
		double count;

		for (; begun < by_start.len && by_start.at[begun].span.from_ns < burst->span.to_ns;
		     begun++) {
			const struct station *sender =
				&network->stations.at[by_start.at[begun].station];

			vec_each(route, &sender->routes)
				queued[route->to] += items_in_burst(network, sender, route->per_s);
		}
		if (!does_items_in_bursts(network, station, &demands->at[index]))
			continue;
		count = split_burst(&items[index], burst,
				    NS_PER_S * demands->at[index].load / items_per_s[index],
				    queued[index]);
		further[index] += fmax(count - 1, 0);
		/* It has blocked, so all that is left is in its siblings' hands. */
		queued[index] = CLAMP(queued[index] - count, 0, station->threads.len - 1.0);
	}
	/* Where bursts are items, those of the whole trace tell more. */
	for (size_t i = 0; i < network->stations.len; i++) {
		if (further[i] >= NOTED_SHARE * items[i].count)
			demand_use_services(&demands->at[i], &items[i]);
		histogram_deinit(&items[i]);
	}
}

void split_queued_bursts(demand_vec *demands, const struct network *network)
{
	/* Most workloads have no such queue, and need no list of their bursts. */
	for (size_t i = 0; i < network->stations.len; i++) {
		if (does_items_in_bursts(network, &network->stations.at[i], &demands->at[i])) {
			split_bursts(demands, network);
			return;
		}
	}
}
