// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/demand.h"

#include <math.h>

#include "core/format/slice_codec.h"
#include "model/analysis/slice_work.h"
#include "model/analysis/station_locks.h"
#include "model/metrics/profile.h"

/* What one station did in one part of the span. */
struct bin {
	double totals[2]; /* visits, and work */
	struct histogram bursts;
	arrival_vec arrivals;
};

enum {
	VISITS,
	WORK
};

struct meter {
	VEC(struct bin) bins;
	int64_t bin_ns;
	double work_ns, cost_ns;
	double busy_wakeups; /* that found their CPU at work */
	bool awaits_replies;
};

/* A thread's activation that is under way. A wait for a lock does not end it. */
struct burst {
	int64_t end_ns; /* of its last slice */
	double work_ns;
	struct histogram *histogram; /* NULL if its start was not seen */
	struct bin *bin;
};

struct scan {
	const struct network *network;
	const struct summary *summary;
	double cost_scale;
	struct demand *demands;
	struct meter *meters;
	struct burst *bursts;	/* by thread */
	int64_t *busy_until_ns; /* by CPU */
};

double block_cost_ns(double idle_ns)
{
	return HOT_BLOCK_NS * (1 + sqrt(MIN(idle_ns, CACHE_COLD_NS) * (1 / CACHE_COOLING_NS)));
}

static bool begins_visit(const struct scan *scan, uint32_t index, const struct slice *slice)
{
	const struct station *station = &scan->network->stations.at[index];
	bool is_reply = slice->waker != NONE && scan->network->station_of[slice->waker] > index;

	if (station->trigger == TRIGGER_MESSAGE)
		return slice->cause == CAUSE_BIRTH || (slice->cause == CAUSE_PEER && !is_reply);
	return station->trigger == TRIGGER_SELF ||
	       !(slice->cause == CAUSE_IO || (is_reply && scan->meters[index].awaits_replies) ||
		 (slice->cause == CAUSE_OUTSIDE && station->calls_outside));
}

static void begin_burst(struct scan *scan, uint32_t index, const struct slice *slice)
{
	const struct station *station = &scan->network->stations.at[index];
	struct demand *demand = &scan->demands[index];
	struct meter *meter = &scan->meters[index];
	struct burst *burst = &scan->bursts[slice->thread];
	int64_t elapsed_ns =
		station->is_closed ? 0 : summary_elapsed_ns(scan->summary, slice->ready_ns);
	int64_t blocked_ns =
		burst->end_ns && !slice->after_hole ? slice->ready_ns - burst->end_ns : -1;
	bool is_visit = begins_visit(scan, index, slice);
	bool is_io = slice->cause == CAUSE_IO ||
		     (slice->cause == CAUSE_OUTSIDE && station->calls_outside);
	struct histogram *waits = is_io			 ? &demand->io_waits
				  : slice->waker == NONE ? &demand->sleeps
				  : is_visit && station->totals.by_cause[CAUSE_TIMER] +
							  station->totals.by_cause[CAUSE_OUTSIDE]
					  ? &demand->message_waits
					  : NULL;

	if (burst->histogram)
		histogram_add(burst->histogram, (int64_t)burst->work_ns);
	if (waits && blocked_ns >= 0)
		histogram_add(waits, blocked_ns);
	burst->work_ns = 0;
	burst->bin = &meter->bins.at[meter->bins.len > 1 ? elapsed_ns / meter->bin_ns : 0];
	burst->histogram = is_visit ? &burst->bin->bursts : &demand->later_bursts;
	if (!is_visit)
		return;
	burst->bin->totals[VISITS]++;
	if ((station->trigger == TRIGGER_CLOCK ||
	     (station->trigger == TRIGGER_SLEEP && blocked_ns >= 0)) &&
	    burst->bin->arrivals.len < ARRIVALS_IN_BIN)
		vec_push(&burst->bin->arrivals, { elapsed_ns, blocked_ns, slice->thread });
}

static double charge_wakeup(struct scan *scan, const struct slice *slice)
{
	int64_t idle_ns = slice->ready_ns - scan->busy_until_ns[slice->cpu];
	uint32_t waker =
		slice->cause == CAUSE_PEER ? scan->network->station_of[slice->waker] : NONE;

	scan->meters[scan->network->station_of[slice->thread]].busy_wakeups += idle_ns <= 0;
	if (waker != NONE)
		scan->meters[waker].cost_ns +=
			scan->cost_scale * (idle_ns > 0 ? IDLE_WAKE_NS : BUSY_WAKE_NS);
	return scan->cost_scale * (idle_ns > 0 ? block_cost_ns(idle_ns) : SWITCH_NS);
}

static void add_slice(struct scan *scan, uint32_t index, const struct slice *slice)
{
	struct burst *burst = &scan->bursts[slice->thread];
	struct meter *meter = &scan->meters[index];
	struct span span = scan->summary->span;
	double work_ns = slice_work(&scan->summary->trace->machine, slice), cost_ns = 0;

	if (slice->start_ns < span.from_ns || slice->end_ns > span.to_ns)
		work_ns *= ratio(span_overlap(span, slice->start_ns, slice->end_ns),
				 slice->end_ns - slice->start_ns);
	if (slice->cause != CAUSE_RESUMED && span_holds(span, slice->ready_ns)) {
		cost_ns = charge_wakeup(scan, slice);
		cost_ns = MIN(cost_ns, work_ns);
		if (slice->wait != WAIT_LOCK)
			begin_burst(scan, index, slice);
	}
	meter->work_ns += work_ns;
	meter->cost_ns += cost_ns;
	burst->work_ns += work_ns - cost_ns;
	burst->end_ns = slice->end_ns;
	if (burst->bin)
		burst->bin->totals[WORK] += work_ns - cost_ns;
	scan->busy_until_ns[slice->cpu] = slice->end_ns;
}

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	struct scan *scan = context;
	struct span span = scan->summary->span;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		uint32_t station = scan->network->station_of[slice->thread];

		if (station != NONE && slice->end_ns >= span.from_ns &&
		    slice->ready_ns < span.to_ns)
			add_slice(scan, station, slice);
	}
}

static double mean_of(const struct bin *first, const struct bin *end, int total)
{
	double sum = 0;

	for (const struct bin *bin = first; bin < end; bin++)
		sum += bin->totals[total];
	return sum / (end - first);
}

/* In standard errors; 0 if it is small. Neighbouring bins give the noise, which a step hardly adds
 * to. */
static double change_at(const struct bin *first, const struct bin *cut, const struct bin *end,
			int total)
{
	double before = mean_of(first, cut, total), after = mean_of(cut, end, total), noise = 0;

	for (const struct bin *bin = first + 1; bin < end; bin++)
		noise += fabs(bin->totals[total] - bin[-1].totals[total]) / (end - first - 1);
	if (fabs(after - before) <= SEGMENT_CHANGE_SHARE * fmax(before, after))
		return 0;
	return fabs(after - before) / noise / sqrt(1.0 / (cut - first) + 1.0 / (end - cut));
}

static void add_gaps(gap_vec *gaps_ns, const arrival_vec *arrivals, enum trigger trigger,
		     int64_t *last_ns)
{
	vec_each(arrival, arrivals) {
		if (trigger == TRIGGER_SLEEP)
			vec_push(gaps_ns, arrival->slept_ns);
		else if (*last_ns >= 0)
			vec_push(gaps_ns, arrival->time_ns - *last_ns);
		*last_ns = arrival->time_ns;
	}
}

static void add_segment(struct demand *demand, const struct station *station,
			const struct meter *meter, struct bin *first, struct bin *end)
{
	const struct bin *all = meter->bins.at, *all_end = all + meter->bins.len;
	struct segment *segment = vec_push(
		&demand->segments,
		{ .length_ns = meter->bin_ns * (end - first), .rate_factor = 1, .load_factor = 1 });
	int64_t last_ns = -1;

	if (end - first < all_end - all) {
		segment->rate_factor =
			ratio(mean_of(first, end, VISITS), mean_of(all, all_end, VISITS));
		segment->load_factor =
			ratio(mean_of(first, end, WORK), mean_of(all, all_end, WORK));
	}
	for (struct bin *bin = first; bin < end; bin++) {
		histogram_merge(&segment->bursts, &bin->bursts);
		arrivals_sort(&bin->arrivals);
		add_gaps(&segment->gaps_ns, &bin->arrivals, station->trigger, &last_ns);
		last_ns = bin->arrivals.len < ARRIVALS_IN_BIN ? last_ns : -1;
	}
}

/* Cuts at the clearest change, again and again. */
static void find_segments(struct demand *demand, const struct station *station,
			  const struct meter *meter)
{
	struct bin *bins = meter->bins.at;
	bool is_cut[TIME_BINS + 1] = { true };

	is_cut[meter->bins.len] = true;
	for (int segments = 1; segments < MOST_SEGMENTS; segments++) {
		double clearest = SEGMENT_CERTAINTY;
		size_t best = 0;

		for (size_t first = 0, end = 1; end <= meter->bins.len; end++) {
			if (!is_cut[end])
				continue;
			for (size_t cut = first + 2; cut + 2 <= end; cut++) {
				double change = fmax(
					change_at(bins + first, bins + cut, bins + end, VISITS),
					change_at(bins + first, bins + cut, bins + end, WORK));

				best = change > clearest ? cut : best;
				clearest = fmax(clearest, change);
			}
			first = end;
		}
		if (!best)
			break;
		is_cut[best] = true;
	}
	for (size_t first = 0, end = 1; end <= meter->bins.len; end++) {
		if (is_cut[end]) {
			add_segment(demand, station, meter, bins + first, bins + end);
			first = end;
		}
	}
}

void demand_use_services(struct demand *demand, const struct histogram *services)
{
	if (services->count < FEW_WAKEUPS)
		return;
	demand->has_services = true;
	histogram_deinit(&demand->later_bursts);
	histogram_merge(&demand->later_bursts, services);
	vec_each(segment, &demand->segments) {
		histogram_deinit(&segment->bursts);
		histogram_merge(&segment->bursts, services);
	}
}

/* A late reader finds several messages, so for those the samples count, and not the wake-ups. */
static void use_messages(struct demand *demand, const struct network *network, uint32_t index,
			 double woken_per_s)
{
	const struct station *station = &network->stations.at[index];
	const struct traffic *traffic = &network->grouping->summary->traffic;
	CLEANUP(histogram_deinit) struct histogram services = { 0 };
	AUTO_VEC arrival_vec arrivals = { 0 };
	int64_t last_ns = -1;

	vec_each(id, &station->threads)
		histogram_merge(&services, &traffic->threads.at[*id].services);
	if (!station->is_born)
		demand_use_services(demand, &services);
	/* If each arrival has its wake-up, those have no gaps between samples. */
	if (!station->requests_per_s || station->trigger != TRIGGER_CLOCK ||
	    relative_gap(woken_per_s, station->visits_per_s) < 1 - SATURATED_SHARE)
		return;
	vec_each(arrival, &network->requests.arrivals) {
		if (network->station_of[arrival->thread] == index ||
		    !network->requests.per_s_by_group[station->group])
			vec_push(&arrivals, *arrival);
	}
	vec_each(segment, &demand->segments) {
		segment->gaps_ns.len = 0;
		add_gaps(&segment->gaps_ns, &arrivals, TRIGGER_CLOCK, &last_ns);
		last_ns = -1;
	}
}

static void meter_init(struct meter *meter, const struct network *network,
		       const struct station *station)
{
	const struct summary *summary = network->grouping->summary;
	/* How a closed loop's pace changes is the scheduler's doing. */
	bool may_change = !station->is_closed && station->totals.activations >= 4 * TIME_BINS;

	vec_extend(&meter->bins, may_change ? TIME_BINS : 1);
	meter->bin_ns =
		summary_elapsed_ns(summary, summary->span.to_ns) / (int64_t)meter->bins.len + 1;
	vec_each(route, &station->routes)
		meter->awaits_replies |= route->replies_per_s > 0;
}

static void finish_station(struct scan *scan, uint32_t index)
{
	const struct station *station = &scan->network->stations.at[index];
	struct demand *demand = &scan->demands[index];
	struct meter *meter = &scan->meters[index];
	double woken_per_s = summary_per_s(
		scan->summary, meter->bins.len * mean_of(meter->bins.at,
							 meter->bins.at + meter->bins.len, VISITS));

	demand->load = summary_share(scan->summary, fmax(meter->work_ns - meter->cost_ns, 0));
	demand->cost_load = summary_share(scan->summary, meter->work_ns) - demand->load;
	demand->cost_ns = ratio(meter->cost_ns, station->totals.activations);
	demand->timer_ns = scan->cost_scale * BUSY_TIMER_NS *
			   ratio(meter->busy_wakeups, station->totals.activations);
	/* Where wake-ups do not count the visits, only the work shows how their rate changed. */
	vec_each(bin, &meter->bins) {
		if (relative_gap(woken_per_s, station->visits_per_s) > 0.5)
			bin->totals[VISITS] = bin->totals[WORK];
	}
	find_segments(demand, station, meter);
	if (meter->bins.at[0].arrivals.len)
		demand->first_arrival_ns = meter->bins.at[0].arrivals.at[0].time_ns;
	if (station->by_messages)
		use_messages(
			demand, scan->network, index,
			summary_per_s(scan->summary,
				      meter->bins.len * mean_of(meter->bins.at,
								meter->bins.at + meter->bins.len,
								VISITS)));
	vec_each(bin, &meter->bins) {
		histogram_deinit(&bin->bursts);
		vec_free(&bin->arrivals);
	}
	vec_free(&meter->bins);
}

static int compare_slices(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return COMPARE(a->thread, b->thread) ?: COMPARE(a->start_ns, b->start_ns) ?: COMPARE(a->end_ns, b->end_ns);
}

/* The wakers' CPU time before some wake-ups, and in all of those activations. */
struct wakeup_places {
	double count, before_ns, all_ns;
};

static const struct slice *find_waker(const slice_vec *sorted, const struct slice *woken,
				      struct wakeup_places *places)
{
	size_t after = vec_partition_point(
		sorted, i,
		(COMPARE(sorted->at[i].thread, woken->waker)
			 ?: COMPARE(sorted->at[i].start_ns, woken->ready_ns)) <= 0);
	const struct slice *during = after ? &sorted->at[after - 1] : NULL, *slice = during;

	if (!during || during->thread != woken->waker || during->end_ns < woken->ready_ns)
		return NULL;
	while (slice > sorted->at && slice->cause == CAUSE_RESUMED &&
	       slice[-1].thread == slice->thread && during - slice < FEW_WAKEUPS)
		slice--;
	do {
		places->before_ns +=
			CLAMP(woken->ready_ns, slice->start_ns, slice->end_ns) - slice->start_ns;
		places->all_ns += slice->end_ns - slice->start_ns;
	} while (++slice <= vec_last(sorted) && slice->cause == CAUSE_RESUMED &&
		 slice->thread == during->thread && slice - during < FEW_WAKEUPS);
	places->count++;
	return during;
}

/* The waker pays for the wake-up and for blocking, and the wakee takes as long again to start. */
static double position_of(const struct wakeup_places *places)
{
	double costs_ns = places->count * (IDLE_WAKE_NS + HOT_BLOCK_NS);
	double after_ns = places->all_ns - places->before_ns - costs_ns;

	return after_ns > fmax(STEADY_SHARE * places->all_ns, costs_ns)
		       ? places->before_ns / (places->before_ns + after_ns)
		       : 1;
}

/*
 * Where in its bursts a station wakes others decides how far they run side by side. A lock's holder
 * has typically done half of its section when the next thread comes.
 */
static void find_positions(demand_vec *demands, const struct network *network)
{
	AUTO_VEC slice_vec sorted = { .at = network->grouping->summary->kept_slices.at,
				      .len = network->grouping->summary->kept_slices.len };
	struct sums {
		struct wakeup_places sends, replies;
		struct histogram holds;
	};
	AUTO_FREE struct sums *all = NEW(struct sums, demands->len);

	vec_unshare(&sorted);
	vec_sort(&sorted, compare_slices);
	vec_each(slice, &sorted) {
		uint32_t waker = slice->waker == NONE ? NONE : network->station_of[slice->waker];
		const struct slice *holder;

		if (waker == NONE || network->station_of[slice->thread] == NONE)
			continue;
		if (slice->wait != WAIT_LOCK) {
			find_waker(&sorted, slice,
				   network->station_of[slice->thread] < waker ? &all[waker].replies
									      : &all[waker].sends);
		} else if (slice > sorted.at &&
			   (holder = find_waker(&sorted, slice, &(struct wakeup_places){ 0 }))) {
			histogram_add(
				&all[waker].holds,
				MAX(slice->ready_ns - MAX(holder->start_ns, slice[-1].end_ns), 0));
		}
	}
	for (size_t i = 0; i < demands->len; i++) {
		const struct station *station = &network->stations.at[i];
		bool is_measured = !station->by_messages && !has_guarded_items(station);

		demands->at[i].send_position = is_measured ? position_of(&all[i].sends) : 1;
		/* A queue has room again as soon as an item is taken. */
		demands->at[i].reply_position =
			is_measured ? position_of(&all[i].replies) : !station->has_guarded_queue;
		demands->at[i].hold_ns = 2 * histogram_quantile(&all[i].holds, 0.5);
		histogram_deinit(&all[i].holds);
	}
}

demand_vec measure_demands(struct workload *workload, double cost_scale)
{
	const struct network *network = &workload->network;
	AUTO_FREE struct meter *meters = NEW(struct meter, network->stations.len);
	AUTO_FREE struct burst *bursts = NEW(struct burst, workload->trace.threads.len);
	AUTO_FREE int64_t *busy_until_ns = NEW(int64_t, TRACE_MAX_CPUS);
	demand_vec demands = { 0 };
	struct scan scan;

	vec_extend(&demands, network->stations.len);
	scan = (struct scan){ network, &workload->summary, cost_scale, demands.at, meters,
			      bursts,  busy_until_ns };
	for (size_t i = 0; i < demands.len; i++)
		meter_init(&meters[i], network, &network->stations.at[i]);
	trace_scan(&workload->trace, add_slices, &scan);
	for (size_t id = 0; id < workload->trace.threads.len; id++) {
		if (bursts[id].histogram)
			histogram_add(bursts[id].histogram, (int64_t)bursts[id].work_ns);
	}
	for (size_t i = 0; i < demands.len; i++)
		finish_station(&scan, i);
	find_positions(&demands, network);
	return demands;
}

void demands_deinit(demand_vec *demands)
{
	vec_each(demand, demands) {
		vec_each(segment, &demand->segments) {
			histogram_deinit(&segment->bursts);
			vec_free(&segment->gaps_ns);
		}
		vec_free(&demand->segments);
		histogram_deinit(&demand->later_bursts);
		histogram_deinit(&demand->io_waits);
		histogram_deinit(&demand->sleeps);
		histogram_deinit(&demand->message_waits);
	}
	vec_free(demands);
}
