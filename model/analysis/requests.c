// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/requests.h"

#include <math.h>

#include "core/statistics.h"
#include "model/metrics/profile.h"

struct round_trip {
	const struct message *request, *reply;
	bool follows;	  /* the one before it, on its connection and in its sample */
	bool begins_unit; /* as far as the sample shows */
};

typedef VEC(struct round_trip) round_trip_vec;

/* Of one set of threads, within one sample. */
struct in_flight {
	uint32_t sample, now, most;
};

/* A reply to a request that the sample lacks had been awaited since the sample began. */
static uint32_t follow_in_flight(struct in_flight *count, uint32_t *awaited_in,
				 const struct message *message)
{
	uint32_t sample = message->sample + 1, *awaited = &awaited_in[message->connection];

	if (count->sample != sample)
		*count = (struct in_flight){ .sample = sample };
	if (message->kind == MESSAGE_REQUEST)
		count->now++;
	else if (*awaited == sample)
		count->now -= count->now > 0;
	else
		count->most++;
	*awaited = sample;
	return count->most = MAX(count->most, count->now);
}

static bool is_clients_end(const struct message *message)
{
	return message->kind == (message->is_send ? MESSAGE_REQUEST : MESSAGE_REPLY);
}

void count_in_flight(const struct messages *messages, const uint32_t *set_of, uint32_t *most,
		     size_t sets)
{
	AUTO_FREE struct in_flight *counts = NEW(struct in_flight, sets);
	AUTO_FREE uint32_t *awaited_in = NEW(uint32_t, messages->connections);

	vec_each(message, &messages->all) {
		uint32_t set = message->peer == NONE ? NONE : set_of[message->peer], count;

		if (set == NONE || !is_clients_end(message))
			continue;
		count = follow_in_flight(&counts[set], awaited_in, message);
		most[set] = MAX(most[set], count);
	}
}

/* Of the outside's requests and traced clients', takes those that are more. */
static void find_boundary(struct requests *requests, const struct grouping *grouping)
{
	AUTO_FREE double *served = NEW(double, grouping->groups.len);
	double *asked = NEW(double, grouping->groups.len), all_served = 0, all_asked = 0;

	vec_each(flow, &grouping->flows) {
		double per_s = flow->kind == MESSAGE_REQUEST ? flow_per_s(grouping, flow) : 0;

		if (flow->sender == NONE) {
			served[flow->receiver] += per_s;
			all_served += per_s;
		} else if (grouping->groups.at[flow->sender].role == ROLE_CLIENT) {
			asked[flow->sender] += per_s;
			all_asked += per_s;
		}
	}
	/* A server that is a client only of what it needs for each request is still a server. */
	requests->are_from_outside = all_served > SIGNIFICANT_FLOW_SHARE * all_asked;
	if (requests->are_from_outside)
		SWAP(served, asked);
	requests->per_s_by_group = asked;
	requests->per_s = requests->are_from_outside ? all_served : all_asked;
}

static bool is_at_boundary(const struct requests *requests, const struct grouping *grouping,
			   const struct message *message)
{
	uint32_t group = grouping->group_of[message->thread];

	if (message->kind == MESSAGE_STREAM || group == NONE)
		return false;
	if (requests->are_from_outside)
		return message->peer == NONE && !is_clients_end(message);
	return requests->per_s_by_group[group] && is_clients_end(message);
}

static int compare_round_trips(const void *left, const void *right)
{
	const struct message *a = ((const struct round_trip *)left)->request,
			     *b = ((const struct round_trip *)right)->request;

	return COMPARE(a->connection, b->connection) ?: COMPARE(a, b);
}

/* Lists them by connection, and then by time. Returns the most that were in flight. */
static uint32_t pair_requests(round_trip_vec *trips, const struct requests *requests,
			      const struct grouping *grouping)
{
	const struct messages *messages = &grouping->summary->traffic.messages;
	AUTO_FREE const struct message **last = NEW(const struct message *, messages->connections);
	AUTO_FREE uint32_t *awaited_in = NEW(uint32_t, messages->connections);
	struct in_flight count = { 0 };
	uint32_t most = 1;

	vec_each(message, &messages->all) {
		const struct message *before = last[message->connection];

		if (!is_at_boundary(requests, grouping, message))
			continue;
		follow_in_flight(&count, awaited_in, message);
		most = MAX(most, count.most);
		last[message->connection] = message;
		if (message->kind == MESSAGE_REPLY && before && before->sample == message->sample)
			vec_push(trips, { .request = before, .reply = message });
	}
	vec_sort(trips, compare_round_trips);
	vec_each(trip, trips)
		trip->follows = trip > trips->at &&
				trip[-1].request->connection == trip->request->connection &&
				trip[-1].request->sample == trip->request->sample;
	return most;
}

/* The one that lies so many before it in an unbroken run, or NULL. */
static const struct round_trip *earlier_trip(const struct round_trip *trip, size_t apart)
{
	for (; apart && trip->follows; apart--)
		trip--;
	return apart ? NULL : trip;
}

/* How unlike in size the round trips are that lie so far apart on one connection. */
static double size_gap(const round_trip_vec *trips, size_t apart)
{
	double sum = 0, pairs = 0;

	vec_each(trip, trips) {
		const struct round_trip *earlier = earlier_trip(trip, apart);

		if (!earlier)
			continue;
		sum += fmax(relative_gap(earlier->request->bytes, trip->request->bytes),
			    relative_gap(earlier->reply->bytes, trip->reply->bytes));
		pairs++;
	}
	return pairs >= FEW_WAKEUPS ? sum / pairs : NAN;
}

/* A transaction sends the same statements each time, so their sizes repeat with its length. */
static uint32_t find_round_trips(const round_trip_vec *trips)
{
	double neighbours = size_gap(trips, 1);

	for (size_t period = 2; neighbours > LEAST_SIZE_GAP && period <= MOST_ROUND_TRIPS;
	     period++) {
		if (size_gap(trips, period) < PERIOD_SIZE_GAP * neighbours)
			return period;
	}
	return 1;
}

static int64_t pause_before(const struct round_trip *trip)
{
	return trip->request->time_ns - trip[-1].reply->time_ns;
}

/* In each run of one connection, units begin at the place in the period with the longest pauses. */
static void mark_units(round_trip_vec *trips, size_t period)
{
	for (size_t start = 0, end; start < trips->len; start = end) {
		struct round_trip *run = &trips->at[start];
		double pauses_ns[MOST_ROUND_TRIPS] = { 0 };
		size_t first = 0;

		for (end = start + 1; end < trips->len && trips->at[end].follows;)
			end++;
		for (size_t i = 1; i <= (end - start - 1) / period * period; i++)
			pauses_ns[i % period] += pause_before(&run[i]);
		for (size_t i = 0; i < period; i++)
			first = pauses_ns[i] > pauses_ns[first] ? i : first;
		for (; start + first + period <= end; first += period)
			run[first].begins_unit = true;
	}
}

/* A client that is short of CPU leaves long pauses too, but they do not idle the reader. */
static int64_t think_before(const struct round_trip *trip, bool is_from_outside)
{
	return is_from_outside ? MAX(trip->request->woken_ns - trip[-1].reply->time_ns, 0)
			       : pause_before(trip);
}

static void find_think_times(struct requests *requests, const round_trip_vec *trips)
{
	double sums_ns[2] = { 0 }, counts[2] = { 0 };

	vec_each(trip, trips) {
		if (!trip->follows)
			continue;
		/* A transaction that the sample cuts short is not marked. */
		bool is_inner = !trip->begins_unit;
		const struct round_trip *last = earlier_trip(trip, requests->round_trips);

		if (is_inner && last && last->begins_unit)
			continue;
		sums_ns[is_inner] += think_before(trip, requests->are_from_outside);
		counts[is_inner]++;
	}
	requests->inner_think_ns = ratio(sums_ns[1], counts[1]);
	requests->think_ns = ratio(sums_ns[0], counts[0]);
}

/* The connections that a typical sample has in use, or 0 if each serves one unit. */
static uint32_t count_connections(const round_trip_vec *trips, const struct messages *messages,
				  uint32_t round_trips)
{
	AUTO_FREE double *in_use = NEW(double, messages->samples.len);
	double all = 0, counted = 0;

	vec_each(trip, trips) {
		in_use[trip->request->sample] += !trip->follows;
		all += trip == trips->at ||
		       trip[-1].request->connection != trip->request->connection;
	}
	for (size_t i = 0; i < messages->samples.len; i++)
		counted += in_use[i];
	/* Not the busiest sample, in which clients may have connected anew. */
	statistics_of(in_use, messages->samples.len);
	if (trips->len < LEAST_UNITS_PER_CONNECTION * all * round_trips)
		return 0;
	/* Clients that think for longer than a sample lasts show only over all the samples. */
	return trips->len < LEAST_UNITS_PER_CONNECTION * counted * round_trips
		       ? all
		       : in_use[messages->samples.len * 3 / 4];
}

/* The distance between the quartiles of the time from one unit to the one so many later. */
static double interval_spread(const round_trip_vec *trips, size_t apart)
{
	AUTO_VEC VEC(double) intervals = { 0 };

	vec_each(trip, trips) {
		const struct round_trip *earlier =
			trip->begins_unit ? earlier_trip(trip, apart) : NULL;

		if (earlier)
			vec_push(&intervals, trip->request->time_ns - earlier->request->time_ns);
	}
	statistics_of(intervals.at, intervals.len);
	return intervals.len < FEW_WAKEUPS
		       ? NAN
		       : intervals.at[intervals.len * 3 / 4] - intervals.at[intervals.len / 4];
}

/*
 * Random arrivals that are dealt to N connections in turn pause for times that vary by one part in
 * the root of N. Steadier pauses are a client's own, unless it makes up for delays, as a clock
 * does. A drift within a timer's slack may be only the jitter of an outside clock's wake-ups.
 */
static bool pauses_are_fixed(const struct requests *requests, const round_trip_vec *trips)
{
	CLEANUP(histogram_deinit) struct histogram pauses = { 0 };
	double spread;

	vec_each(trip, trips) {
		if (trip->follows && trip->begins_unit)
			histogram_add(&pauses, pause_before(trip));
	}
	spread = ratio(histogram_quantile(&pauses, 0.75) - histogram_quantile(&pauses, 0.25),
		       histogram_quantile(&pauses, 0.5));
	return pauses.count >= FEW_WAKEUPS &&
	       spread < FIXED_PAUSE_SPREAD / sqrt(requests->clients) &&
	       interval_spread(trips, 4 * requests->round_trips) >
		       fmax(DRIFT_FACTOR * interval_spread(trips, requests->round_trips),
			    requests->are_from_outside ? TIMER_SLACK_NS : 0);
}

static struct thread_summary sum_readers(const struct requests *requests,
					 const struct grouping *grouping)
{
	struct thread_summary sum = { 0 };

	for (size_t i = 0; i < grouping->groups.len; i++) {
		if (requests->per_s_by_group[i])
			thread_summary_add(&sum, &grouping->groups.at[i].totals);
	}
	return sum;
}

/* By Little's law, units a second times the think time is the number of clients that think. */
static bool clients_are_held_up(const struct requests *requests, const struct grouping *grouping,
				bool has_connections)
{
	const struct summary *summary = grouping->summary;
	struct thread_summary readers = sum_readers(requests, grouping);
	double thinking = requests->per_s * requests_mean_think_ns(requests) / NS_PER_S;

	if (wakeups_follow_replies(&readers))
		return true;
	/* An open loop that filled its CPUs would fall further and further behind. */
	return summary_share(summary, summary->run_ns) > SATURATED_SHARE * summary->cpus ||
	       (has_connections && 2 * thinking < requests->clients && requests->think_ns);
}

static int compare_arrivals(const void *left, const void *right)
{
	const struct arrival *a = left, *b = right;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->thread, b->thread);
}

void arrivals_sort(arrival_vec *arrivals)
{
	vec_sort(arrivals, compare_arrivals);
}

static void time_units(struct requests *requests, const round_trip_vec *trips,
		       const struct messages *messages)
{
	AUTO_FREE int64_t *skipped_ns = NEW(int64_t, messages->samples.len);

	for (size_t i = 0; i < messages->samples.len; i++)
		skipped_ns[i] = messages->samples.at[i].from_ns +
				(i ? skipped_ns[i - 1] - messages->samples.at[i - 1].to_ns : 0);
	vec_each(trip, trips) {
		int64_t from_ns = trip->request->time_ns;

		if (!trip->begins_unit)
			continue;
		vec_push(&requests->arrivals,
			 { .time_ns = from_ns - skipped_ns[trip->request->sample],
			   .thread = trip->request->thread });
		/* In a closed loop, it was waiting to be read from when its client had thought. */
		if (requests->are_from_outside && requests->follow_replies && trip->follows)
			from_ns += think_before(trip, true) - pause_before(trip);
		histogram_add(&requests->latencies,
			      trip[requests->round_trips - 1].reply->time_ns - from_ns);
	}
	arrivals_sort(&requests->arrivals);
}

void requests_init(struct requests *requests, const struct grouping *grouping)
{
	const struct messages *messages = &grouping->summary->traffic.messages;
	AUTO_VEC round_trip_vec trips = { 0 };
	uint32_t connections = 0;

	*requests = (struct requests){ .round_trips = 1 };
	find_boundary(requests, grouping);
	if (!requests->per_s)
		return;
	requests->clients = pair_requests(&trips, requests, grouping);
	requests->round_trips = find_round_trips(&trips);
	mark_units(&trips, requests->round_trips);
	find_think_times(requests, &trips);
	if (requests->are_from_outside) {
		struct thread_summary readers = sum_readers(requests, grouping);

		/* Requests that wait to be accepted or read show only as threads that want a CPU.
		 */
		connections = count_connections(&trips, messages, requests->round_trips);
		requests->clients =
			connections
				?: MAX(requests->clients,
				       ceil(summary_share(grouping->summary,
							  thread_runnable_ns(&readers))));
	}
	requests->follow_replies = (requests->are_from_outside &&
				    clients_are_held_up(requests, grouping, connections)) ||
				   pauses_are_fixed(requests, &trips);
	time_units(requests, &trips, messages);
}

void requests_deinit(struct requests *requests)
{
	free(requests->per_s_by_group);
	histogram_deinit(&requests->latencies);
	vec_free(&requests->arrivals);
}
