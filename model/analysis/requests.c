// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/requests.h"

#include <math.h>

#include "model/metrics/profile.h"
#include "model/params.h"

struct round_trip {
	const struct message *request, *reply;
};

typedef VEC(struct round_trip) round_trip_vec;

static bool are_one_run(const struct round_trip *a, const struct round_trip *b)
{
	return a->request->connection == b->request->connection &&
	       a->request->sample == b->request->sample;
}

static int compare_round_trips(const void *left, const void *right)
{
	const struct message *a = ((const struct round_trip *)left)->request,
			     *b = ((const struct round_trip *)right)->request;

	return COMPARE(a->connection, b->connection) ?: COMPARE(a, b);
}

/* Lists them by connection, and then by time. Sets `count` and `in_flight`. */
static void pair_requests(struct requests *requests, round_trip_vec *trips,
			  const struct grouping *grouping, uint32_t group, bool is_server)
{
	const struct messages *messages = &grouping->summary->traffic.messages;
	AUTO_FREE const struct message **last = NEW(const struct message *, messages->connections);
	uint32_t sample = NONE, awaited = 0, most = 0;

	vec_each(message, &messages->all) {
		const struct message *before = last[message->connection];
		bool is_request = message->kind == MESSAGE_REQUEST;

		if (grouping->group_of[message->thread] != group ||
		    message->kind == MESSAGE_STREAM ||
		    is_request == (message->is_send == is_server))
			continue;
		if (message->sample != sample)
			awaited = most = 0;
		sample = message->sample;
		last[message->connection] = message;
		if (is_request) {
			requests->count++;
			awaited++;
			most = MAX(most, awaited);
		} else if (before && before->sample == sample) {
			awaited -= awaited > 0;
			vec_push(trips, { before, message });
		} else {
			most++; /* it had been awaited since the sample began */
		}
		requests->in_flight = MAX(requests->in_flight, most);
	}
	vec_sort(trips, compare_round_trips);
}

/* How unlike in size the round trips are that lie so far apart on one connection. */
static double size_gap(const round_trip_vec *trips, size_t apart)
{
	double sum = 0, pairs = 0;

	for (const struct round_trip *trip = trips->at + apart; trip < trips->at + trips->len;
	     trip++) {
		const struct round_trip *earlier = trip - apart;

		if (!are_one_run(earlier, trip))
			continue;
		sum += fmax(relative_gap(earlier->request->bytes, trip->request->bytes),
			    relative_gap(earlier->reply->bytes, trip->reply->bytes));
		pairs++;
	}
	return pairs >= FEW_WAKEUPS ? sum / pairs : NAN;
}

/* A transaction sends the same statements each time, so their sizes repeat with its length. */
static uint32_t find_period(const round_trip_vec *trips)
{
	double neighbours = size_gap(trips, 1);

	for (size_t period = 2;
	     neighbours > LEAST_SIZE_GAP && period <= MIN(MOST_ROUND_TRIPS, trips->len); period++) {
		if (size_gap(trips, period) < PERIOD_SIZE_GAP * neighbours)
			return period;
	}
	return 1;
}

static int64_t pause_before(const struct round_trip *trip)
{
	return trip->request->time_ns - trip[-1].reply->time_ns;
}

/* In a run of one connection, units begin at the place in the period that has the longest pauses.
 */
static void time_units(struct requests *requests, const struct round_trip *run, size_t length,
		       bool *begins_unit, const struct message *messages)
{
	size_t period = requests->round_trips, first = 0;
	double pauses_ns[MOST_ROUND_TRIPS] = { 0 };

	for (size_t i = 1; i <= (length - 1) / period * period; i++)
		pauses_ns[i % period] += pause_before(&run[i]);
	for (size_t i = 0; i < period; i++)
		first = pauses_ns[i] > pauses_ns[first] ? i : first;
	for (; first + period <= length; first += period) {
		histogram_add(&requests->latencies,
			      run[first + period - 1].reply->time_ns - run[first].request->time_ns);
		begins_unit[run[first].request - messages] = true;
	}
}

/*
 * A client that waits for its reply and then pauses keeps its pauses steadier than its intervals.
 * For one with a clock it is the other way round, and for random arrivals they are the same.
 */
static bool pauses_are_steady(const round_trip_vec *trips)
{
	double pause_change_ns = 0, interval_change_ns = 0;

	for (size_t i = 2; i < trips->len; i++) {
		const struct round_trip *trip = &trips->at[i];

		if (!are_one_run(trip - 2, trip))
			continue;
		pause_change_ns += llabs(pause_before(trip) - pause_before(trip - 1));
		interval_change_ns += llabs(trip->request->time_ns - 2 * trip[-1].request->time_ns +
					    trip[-2].request->time_ns);
	}
	return pause_change_ns < STEADY_PAUSE_CHANGE * interval_change_ns;
}

static void list_gaps(time_vec *gaps_ns, const struct messages *messages, const bool *begins_unit)
{
	const struct message *last = NULL;

	vec_each(message, &messages->all) {
		if (!begins_unit[message - messages->all.at])
			continue;
		if (last && last->sample == message->sample)
			vec_push(gaps_ns, message->time_ns - last->time_ns);
		last = message;
	}
}

void requests_init(struct requests *requests, const struct grouping *grouping, uint32_t group,
		   bool is_server)
{
	const struct messages *messages = &grouping->summary->traffic.messages;
	AUTO_FREE bool *begins_unit = NEW(bool, messages->all.len);
	AUTO_VEC round_trip_vec trips = { 0 };

	*requests = (struct requests){ .round_trips = 1 };
	pair_requests(requests, &trips, grouping, group, is_server);
	if (!trips.len)
		return;
	requests->round_trips = find_period(&trips);
	requests->follow_replies = pauses_are_steady(&trips);
	for (size_t first = 0, end = 1; end <= trips.len; end++) {
		if (end == trips.len || !are_one_run(&trips.at[first], &trips.at[end])) {
			time_units(requests, &trips.at[first], end - first, begins_unit,
				   messages->all.at);
			first = end;
		}
	}
	list_gaps(&requests->gaps_ns, messages, begins_unit);
}

void requests_deinit(struct requests *requests)
{
	histogram_deinit(&requests->latencies);
	vec_free(&requests->gaps_ns);
}
