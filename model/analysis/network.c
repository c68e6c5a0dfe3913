// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/network.h"

#include <math.h>

#include "model/analysis/graph.h"
#include "model/analysis/station_locks.h"

struct builder {
	struct network *network;
	const struct summary *summary;
	const struct network_hints *hints;
	contact_vec contacts;
	index_vec *senders;	/* by station: those that have a route to it */
	bool *feeds_bottleneck; /* by station */
};

static double per_s(const struct builder *builder, double count)
{
	return summary_per_s(builder->summary, count);
}

static const struct group *group_of(const struct network *network, const struct station *station)
{
	return &network->grouping->groups.at[station->group];
}

double station_timed_waits(const struct station *station)
{
	const uint64_t *by_cause = station->totals.by_cause;

	return by_cause[CAUSE_TIMER] + (station->calls_outside ? 0 : by_cause[CAUSE_OUTSIDE]);
}

bool station_answers_at_once(const struct station *station)
{
	const struct thread_summary *totals = &station->totals;

	return !station->calls_outside &&
	       2 * totals->by_cause[CAUSE_OUTSIDE] > totals->activations &&
	       wakeups_follow_replies(totals);
}

static struct route *find_route(const struct station *from, uint32_t to)
{
	vec_each(route, &from->routes) {
		if (route->to == to)
			return route;
	}
	return NULL;
}

static double run_ns_per_message(const struct builder *builder, const struct station *station)
{
	const struct thread_traffic *traffic = &group_of(builder->network, station)->traffic;

	return ratio(traffic->run_ns, fmax(traffic->sent, traffic->received));
}

/*
 * A thread that is ahead blocks once for each item, and the other seldom does. So without messages,
 * the wake-ups in the busier direction count the items.
 */
static struct route measure_route(const struct builder *builder, const struct contact *contact,
				  bool is_main_input)
{
	const struct network *network = builder->network;
	const struct station *from = &network->stations.at[contact->from],
			     *to = &network->stations.at[contact->to];
	const struct contact *back = find_contact(&builder->contacts, contact->to, contact->from);
	struct route route = { contact->to, per_s(builder, contact->births ?: contact->wakeups),
			       per_s(builder, back->wakeups), 1 };

	if (station_is_entry(network, from) && network->requests.per_s_by_group[to->group]) {
		route.per_s =
			contact->births ? route.per_s : network->requests.per_s_by_group[to->group];
	} else if (contact->messages_per_s && !contact->births) {
		/* A player's own hand-off would outweigh a very light message. */
		if (!contact->are_requests)
			route.batch = CLAMP(round(ratio(LEAST_MESSAGE_NS,
							fmax(run_ns_per_message(builder, from),
							     run_ns_per_message(builder, to)))),
					    1, fmax(contact->capacity / 2, 1));
		route.per_s = contact->messages_per_s / route.batch;
	} else if (is_main_input && !contact->births) {
		route.per_s = fmax(route.per_s, route.replies_per_s);
		route.is_guarded = guarded_items_per_s(from, to) > route.per_s;
		route.per_s = fmax(route.per_s, guarded_items_per_s(from, to));
	}
	return route;
}

static void find_routes(struct builder *builder)
{
	struct network *network = builder->network;
	AUTO_FREE double *most_wakeups = NEW(double, network->stations.len);
	AUTO_FREE bool *is_born = NEW(bool, network->stations.len);
	AUTO_FREE double *messages_per_s = NEW(double, network->stations.len);

	vec_each(contact, &builder->contacts) {
		if (contact->from >= contact->to)
			continue;
		most_wakeups[contact->to] = fmax(most_wakeups[contact->to], contact->wakeups);
		messages_per_s[contact->to] += contact->messages_per_s;
		is_born[contact->to] |=
			contact->births &&
			2 * (contact->births +
			     find_contact(&builder->contacts, contact->to, contact->to)->births) >
				network->stations.at[contact->to].threads.len;
	}
	vec_each(contact, &builder->contacts) {
		const struct contact *back =
			find_contact(&builder->contacts, contact->to, contact->from);
		bool is_main_input =
			contact->wakeups && contact->wakeups == most_wakeups[contact->to];

		network->stations.at[contact->to].is_born = is_born[contact->to];
		/* Where messages bring the work, other wake-ups are turns at a lock or an
		 * interpreter. */
		if (!contact->messages_per_s && !contact->births &&
		    messages_per_s[contact->to] > per_s(builder, contact->wakeups))
			continue;
		if (contact->from >= contact->to || (is_born[contact->to] && !contact->births) ||
		    !(contact_is_significant(network, contact) ||
		      (is_main_input && back->wakeups && contact_is_significant(network, back))))
			continue;
		vec_push(&network->stations.at[contact->from].routes,
			 measure_route(builder, contact, is_main_input));
		vec_push(&builder->senders[contact->to], contact->from);
	}
}

/* How many of a pool one activation of the sender sets going, as a team's leader does. */
static double fan_out(const struct builder *builder, const struct station *from,
		      const struct route *route)
{
	const struct station *to = &builder->network->stations.at[route->to];

	return CLAMP(round(ratio(route->per_s, per_s(builder, thread_bursts(&from->totals)))), 1,
		     to->is_born || route->is_guarded ? 1 : to->threads.len);
}

/* The rate of its messages to the group that it sends most. */
static double busiest_output(const struct builder *builder, const struct station *station)
{
	const struct station *stations = builder->network->stations.at;
	double most = 0;

	vec_each(route, &station->routes) {
		double sum = 0;

		vec_each(other, &station->routes) {
			if (other == route ||
			    (stations[other->to].group == stations[route->to].group &&
			     stations[other->to].group != station->group))
				sum += other->per_s / fan_out(builder, station, other);
		}
		most = fmax(most, sum);
	}
	return most;
}

static void drop_route(struct builder *builder, uint32_t from, uint32_t to)
{
	struct station *sender = &builder->network->stations.at[from];
	index_vec *senders = &builder->senders[to];
	size_t kept = 0;

	*find_route(sender, to) = *vec_last(&sender->routes);
	sender->routes.len--;
	vec_each(other, senders) {
		if (*other != from)
			senders->at[kept++] = *other;
	}
	senders->len = kept;
}

static double work_set_off(const struct station *stations, uint32_t index)
{
	double run_ns = stations[index].totals.run_ns;

	vec_each(route, &stations[index].routes)
		run_ns += stations[route->to].totals.run_ns;
	return run_ns;
}

/* A script has one place for what is rare, and that goes to the route with the most work. */
static void drop_rare_routes(struct builder *builder, uint32_t index)
{
	const struct station *stations = builder->network->stations.at, *station = &stations[index];
	AUTO_VEC index_vec rare = { 0 };
	uint32_t heaviest = NONE;

	vec_each(route, &station->routes) {
		if (route->per_s * RARE_VISITS >= station->visits_per_s)
			continue;
		vec_push(&rare, route->to);
		if (builder->senders[route->to].len == 1 &&
		    (heaviest == NONE ||
		     work_set_off(stations, route->to) > work_set_off(stations, heaviest)))
			heaviest = route->to;
	}
	vec_each(to, &rare) {
		builder->network->stations.at[*to].is_background = true;
		if (*to != heaviest)
			drop_route(builder, index, *to);
	}
}

static double runnable_share(const struct station *station)
{
	return ratio(thread_runnable_ns(&station->totals), thread_life_ns(&station->totals));
}

static bool is_saturated(const struct station *station)
{
	return runnable_share(station) > SATURATED_SHARE;
}

/* An open loop that kept a station or all its CPUs busy would fall further and further behind. */
static void find_bottlenecks(struct builder *builder)
{
	const struct summary *summary = builder->summary;
	const struct station *stations = builder->network->stations.at;
	bool fills_cpus = summary_share(summary, summary->run_ns) > SATURATED_SHARE * summary->cpus;

	for (size_t i = builder->network->stations.len; i--;) {
		builder->feeds_bottleneck[i] = false;
		vec_each(route, &stations[i].routes) {
			const struct station *to = &stations[route->to];

			builder->feeds_bottleneck[i] |=
				builder->feeds_bottleneck[route->to] ||
				(2 * group_of(builder->network, to)->totals.run_ns >
					 summary->run_ns &&
				 (fills_cpus || is_saturated(to)));
		}
	}
}

/* Sets its feeder and its visits if messages are what mostly sets it going. */
static bool take_messages(struct builder *builder, uint32_t index)
{
	struct station *stations = builder->network->stations.at, *station = &stations[index];
	const struct contact *inner = find_contact(&builder->contacts, index, index), *main = NULL;
	double messages_per_s = 0, most = 0;
	uint32_t feeder = NONE;

	vec_each(sender, &builder->senders[index]) {
		double rate = find_route(&stations[*sender], index)->per_s;

		messages_per_s += rate;
		feeder = rate > most ? *sender : feeder;
		most = fmax(most, rate);
	}
	if (feeder == NONE || station->requests_per_s)
		return false;
	main = find_contact(&builder->contacts, feeder, index);
	station->by_messages =
		main->messages_per_s || builder->network->requests.per_s_by_group[station->group];
	/* One that hardly ever waits is not paced by the odd wake-up. */
	if (!station->by_messages && !station->is_born &&
	    (messages_per_s + per_s(builder, inner->wakeups) <
		     per_s(builder, station_timed_waits(station)) ||
	     messages_per_s * RARE_VISITS < busiest_output(builder, station) ||
	     (is_saturated(station) && !stations[feeder].is_closed)))
		return false;
	station->trigger = TRIGGER_MESSAGE;
	station->visits_per_s = messages_per_s;
	station->feeder = feeder;
	station->has_guarded_queue = find_route(&stations[feeder], index)->is_guarded;
	station->source = stations[feeder].source;
	station->is_closed = stations[feeder].is_closed;
	for (enum via via = 0; via < VIA_COUNT; via++)
		station->via = main->by_via[via] > main->by_via[station->via] ? via : station->via;
	return true;
}

/* Whether it spends a fair part of its time waiting for something that no route explains. */
static bool is_paced(const struct builder *builder, const struct station *station)
{
	const struct thread_summary *totals = &station->totals;
	double span_ns = summary_elapsed_ns(builder->summary, builder->summary->span.to_ns);
	double timed_ns = totals->blocked_ns[CAUSE_TIMER] +
			  (station->calls_outside ? 0 : totals->blocked_ns[CAUSE_OUTSIDE]);
	double busy_ns = thread_runnable_ns(totals) + totals->io_ns;
	double replies_per_s = per_s(
		builder, totals->lock_waits +
				 (station->calls_outside ? totals->by_cause[CAUSE_OUTSIDE] : 0));

	vec_each(route, &station->routes)
		replies_per_s += route->replies_per_s;
	if (timed_ns > TIMED_SHARE * thread_life_ns(totals))
		return per_s(builder, station_timed_waits(station)) * MOST_ROUND_TRIPS >=
		       replies_per_s;
	if (builder->feeds_bottleneck[station - builder->network->stations.at])
		return false;
	if (group_of(builder->network, station)->transient)
		return busy_ns < (1 - TIMED_SHARE) * span_ns;
	return busy_ns < (1 - TIMED_SHARE) * span_ns * station->threads.len &&
	       2 * (replies_per_s + per_s(builder, totals->by_cause[CAUSE_IO])) <=
		       per_s(builder, totals->activations);
}

static bool sleeps_for_its_times(const struct station *station)
{
	const struct thread_summary *totals = &station->totals;

	return 2 * (totals->by_cause[CAUSE_TIMER] - totals->deadline_waits) >
		       fmax(station_timed_waits(station) + totals->deadline_waits,
			    totals->activations / 2.0 * !station->routes.len) &&
	       !thread_keeps_a_clock(totals);
}

/* A count of ticks is off by up to one a thread, and the time between them is not. */
static void use_period(const struct builder *builder, struct station *station)
{
	double threads = station->threads.len;
	double ticks_per_s = threads * NS_PER_S *
			     ratio(station->totals.by_cause[CAUSE_TIMER] - 2 * threads,
				   station->totals.interval_ns);

	if (thread_is_periodic(&station->totals) && ticks_per_s > 0 &&
	    fabs(ticks_per_s - station->visits_per_s) <= per_s(builder, 2 * threads))
		station->visits_per_s = ticks_per_s;
}

/* `loop` is what the user has said, or LOOP_NONE. */
static void make_source(struct builder *builder, uint32_t index, enum loop loop)
{
	const struct requests *requests = &builder->network->requests;
	struct station *station = &builder->network->stations.at[index];
	const struct thread_summary *totals = &station->totals;
	double arrivals_per_s = per_s(builder, thread_bursts(totals) - totals->by_cause[CAUSE_IO]);
	bool has_pace = is_paced(builder, station), is_crowd;

	while (builder->senders[index].len)
		drop_route(builder, builder->senders[index].at[0], index);
	vec_each(route, &station->routes)
		arrivals_per_s -= route->replies_per_s;
	station->source = index;
	station->is_born = false;
	station->by_messages = station->requests_per_s;
	station->is_closed = !has_pace;
	if (station_is_entry(builder->network, station))
		station->is_closed = requests->follow_replies;
	else if (station_answers_at_once(station))
		station->is_closed = true;
	else if (station->requests_per_s)
		station->is_closed |= requests->follow_replies || sleeps_for_its_times(station);
	if (loop != LOOP_NONE)
		station->is_closed = loop == LOOP_CLOSED;

	if (station->is_closed) {
		station->trigger = TRIGGER_SELF;
		station->visits_per_s =
			station->requests_per_s
				?: fmax(fmax(busiest_output(builder, station)
						     ?: station_passes_per_s(station),
					     per_s(builder, totals->run_ns) / LONGEST_VISIT_NS),
					per_s(builder,
					      totals->by_cause[CAUSE_IO] +
						      totals->by_cause[CAUSE_TIMER] +
						      totals->by_cause[CAUSE_OUTSIDE] +
						      (station->locks.len ? 0
									  : totals->lock_waits)));
		return;
	}
	/* A crowd that mostly sleeps hardly slips, and only a clock keeps it from becoming a herd.
	 */
	is_crowd = station->threads.len > MOST_STATIONS_IN_GROUP &&
		   runnable_share(station) < TIMED_SHARE;
	station->trigger = has_pace && !station->requests_per_s && loop == LOOP_NONE && !is_crowd &&
					   sleeps_for_its_times(station)
				   ? TRIGGER_SLEEP
				   : TRIGGER_CLOCK;
	station->visits_per_s =
		station->requests_per_s / requests->round_trips
			?: fmax(fmax(arrivals_per_s,
				     per_s(builder, fmax(station_timed_waits(station), 1))),
				has_pace ? 0 : busiest_output(builder, station));
	if (group_of(builder->network, station)->transient && !station->requests_per_s)
		station->visits_per_s = per_s(builder, station->threads.len);
	else if (!station->requests_per_s)
		use_period(builder, station);
}

bool station_begins_units(const struct network *network, const struct station *station)
{
	const struct station *main = &network->stations.at[network->main_source];

	if (station->trigger == TRIGGER_NONE || station->trigger == TRIGGER_MESSAGE ||
	    station->is_closed != main->is_closed)
		return false;
	if (main->requests_per_s)
		return station->requests_per_s;
	/* Periodic threads are apart only by their periods. */
	return station->group == main->group ||
	       (group_of(network, main)->role == ROLE_PERIODIC &&
		group_of(network, station)->role == ROLE_PERIODIC && !main->routes.len);
}

/* A runtime's monitor, compiler or collector does less than what it serves. */
static void find_main_source(struct builder *builder)
{
	struct network *network = builder->network;
	AUTO_FREE double *run_ns = NEW(double, network->grouping->groups.len);
	double most = 0, for_requests_ns = 0;

	vec_each(station, &network->stations) {
		const struct station *source = &network->stations.at[station->source];

		run_ns[source->group] += station->totals.run_ns;
		for_requests_ns += source->requests_per_s ? station->totals.run_ns : 0;
	}
	network->main_source = NONE;
	vec_each(station, &network->stations) {
		const char *wanted = builder->hints->unit_group;
		double score = station->requests_per_s ? for_requests_ns / LEAST_REQUEST_WORK_SHARE
						       : run_ns[station->group];

		if (station->is_background && !station->requests_per_s)
			score /= RARE_VISITS;
		if (wanted && strcmp(wanted, group_of(network, station)->name) == 0)
			score = INFINITY;
		else if (station->trigger == TRIGGER_MESSAGE)
			continue;
		if (station->trigger != TRIGGER_NONE && score > most) {
			most = score;
			network->main_source = station->source;
		}
	}
}

static void find_triggers(struct builder *builder)
{
	struct network *network = builder->network;

	find_bottlenecks(builder);
	for (uint32_t i = 0; i < network->stations.len; i++) {
		struct station *station = &network->stations.at[i];

		station->feeder = station->credit = NONE;
		station->source = i;
		/* Many threads that each hardly wake, as a phone's do, can add up to a load. */
		station->is_background |= group_of(network, station)->idle;
		if (group_of(network, station)->idle &&
		    (station->totals.run_ns <= NOTED_SHARE * builder->summary->run_ns ||
		     thread_wakeups(&station->totals) < FEW_WAKEUPS))
			continue;
		if (!take_messages(builder, i))
			make_source(builder, i, LOOP_NONE);
		drop_rare_routes(builder, i);
	}
	find_main_source(builder);
}

static void override_loop(struct builder *builder)
{
	struct network *network = builder->network;
	AUTO_VEC index_vec sources = { 0 };

	vec_each(station, &network->stations) {
		if (station_begins_units(network, station) &&
		    station->is_closed != (builder->hints->loop == LOOP_CLOSED))
			vec_push(&sources, station - network->stations.at);
	}
	vec_each(source, &sources) {
		network->stations.at[*source].was_open = !network->stations.at[*source].is_closed;
		make_source(builder, *source, builder->hints->loop);
	}
	vec_each(station, &network->stations)
		station->is_closed = network->stations.at[station->source].is_closed;
}

/*
 * An arrival that woke nobody found its consumers busy, and was queued in user space. A thread that
 * only looks now and then, as most of its arrivals wake nobody, is another matter.
 */
static void add_queued_items(struct station *source)
{
	double sent_per_s = 0;

	vec_each(route, &source->routes)
		sent_per_s += route->per_s;
	if (source->is_closed || source->trigger == TRIGGER_MESSAGE || source->by_messages ||
	    2 * sent_per_s < source->visits_per_s || sent_per_s > source->visits_per_s)
		return;
	vec_each(route, &source->routes)
		route->per_s *= source->visits_per_s / sent_per_s;
}

/* Threads that are alive at once, with room for the usual swing about that mean. */
static uint32_t size_of(const struct builder *builder, const struct station *station)
{
	double alive = summary_share(builder->summary, thread_life_ns(&station->totals));

	if (group_of(builder->network, station)->transient)
		return CLAMP(ceil(alive + 2 * sqrt(alive)), 1, station->threads.len);
	/* No player can wait for a clock and a reply at once. */
	if (station->requests_per_s && !station->is_closed &&
	    !station_is_entry(builder->network, station))
		return MAX(station->threads.len,
			   lround(builder->network->requests.clients * station->requests_per_s /
				  builder->network->requests.per_s));
	return station->threads.len;
}

/* Whether the sender blocks for about every message, or every round of them, until it is done. */
static bool is_call(const struct builder *builder, uint32_t from, const struct route *route)
{
	const struct station *sender = &builder->network->stations.at[from];
	const struct contact *contact = find_contact(&builder->contacts, from, route->to);
	bool is_event_loop = 2 * sender->totals.polled_waits > sender->totals.by_cause[CAUSE_PEER];

	/* It goes on to its next arrival, so the unit is followed into the receiver. */
	if (!sender->is_closed && is_event_loop &&
	    (!sender->requests_per_s || station_is_entry(builder->network, sender)))
		return false;
	if (contact->messages_per_s || route->is_guarded)
		return contact->are_requests;
	/* A caller and its callee take turns, unless they are a team that meets in every round. */
	if (runnable_share(sender) + runnable_share(&builder->network->stations.at[route->to]) >
		    SIDE_BY_SIDE_SHARES &&
	    2 * route->replies_per_s < per_s(builder, thread_bursts(&sender->totals)))
		return false;
	return 2 * route->replies_per_s * fan_out(builder, sender, route) >= route->per_s &&
	       2 * per_s(builder, contact->wakeups + contact->births) >= route->per_s;
}

/* A ring in which the first station waits for the last is a call through all those between. */
static void close_rings(struct builder *builder, bool *is_called)
{
	struct station *stations = builder->network->stations.at;

	vec_each(contact, &builder->contacts) {
		uint32_t first = contact->to, at = contact->from;

		if (first >= at || !stations[first].is_closed || find_route(&stations[first], at) ||
		    2 * per_s(builder, contact->wakeups) < stations[first].visits_per_s ||
		    station_is_entry(builder->network, &stations[first]))
			continue;
		while (at != NONE && at > first)
			at = stations[at].feeder;
		for (at = at == first ? contact->from : first; at != first;
		     at = stations[at].feeder)
			is_called[at] = stations[at].replies_last = true;
	}
}

/* Stations of one group that have a sender in common return credit to one place. */
static void share_credits(const struct builder *builder, struct disjoint_sets *sets)
{
	const struct station *stations = builder->network->stations.at;

	vec_each(station, &builder->network->stations) {
		vec_each(route, &station->routes) {
			vec_each(other, &station->routes) {
				if (stations[other->to].group == stations[route->to].group &&
				    stations[route->to].group != station->group &&
				    stations[other->to].by_messages &&
				    stations[route->to].by_messages)
					sets_join(sets, route->to, other->to);
			}
		}
	}
}

static void add_to_credit(struct builder *builder, uint32_t index, bool is_called)
{
	struct network *network = builder->network;
	const struct station *station = &network->stations.at[index],
			     *feeder = &network->stations.at[station->feeder];
	const struct station *source = &network->stations.at[station->source];
	const struct contact *contact = find_contact(&builder->contacts, station->feeder, index);
	const struct route *route = find_route(feeder, index);
	struct credit *credit = &network->credits.at[station->credit];
	double in_service_ns =
		station->is_born || station->replies_last
			? thread_life_ns(&station->totals) * station->is_born
			: thread_runnable_ns(&station->totals) + station->totals.io_ns;

	credit->is_call = is_called;
	credit->by_messages = contact->messages_per_s;
	credit->kind = contact->are_requests ? MESSAGE_REQUEST : MESSAGE_STREAM;
	if (contact->are_requests)
		return;
	if (credit->by_messages)
		credit->tokens += (uint32_t)CLAMP(contact->capacity / route->batch, 1, MOST_TOKENS);
	else if (source->requests_per_s && (station->by_messages || !is_called))
		credit->tokens =
			ceil(network->requests.clients *
			     fmin(ratio(station->visits_per_s, network->requests.per_s), 1));
	else if (is_called)
		credit->tokens = MAX(lround(summary_share(builder->summary, in_service_ns)), 1);
}

static void count_requests_in_flight(struct network *network)
{
	const struct summary *summary = network->grouping->summary;
	AUTO_FREE uint32_t *credit_of = NEW(uint32_t, summary->threads.len);
	AUTO_FREE uint32_t *most = NEW(uint32_t, network->credits.len);

	for (size_t id = 0; id < summary->threads.len; id++)
		credit_of[id] = network->station_of[id] == NONE
					? NONE
					: network->stations.at[network->station_of[id]].credit;
	count_in_flight(&summary->traffic.messages, credit_of, most, network->credits.len);
	vec_each(credit, &network->credits) {
		if (credit->kind == MESSAGE_REQUEST)
			credit->tokens = CLAMP(most[credit - network->credits.at], 1, MOST_TOKENS);
	}
}

/* Credits are awaited in the order of their first stations, as locks must be, or not at all. */
static void drop_routes_against_credits(struct builder *builder, struct disjoint_sets *sets)
{
	for (uint32_t from = 0; from < builder->network->stations.len; from++) {
		const struct station *station = &builder->network->stations.at[from];

		for (size_t i = station->routes.len; i--;) {
			uint32_t to = station->routes.at[i].to;

			if (builder->network->stations.at[to].credit != NONE &&
			    sets_find(sets, to) <= sets_find(sets, from))
				drop_route(builder, from, to);
		}
	}
}

/* In a closed loop every queue is bounded, so that its slowest station sets the pace. */
static void find_credits(struct builder *builder)
{
	struct network *network = builder->network;
	size_t count = network->stations.len;
	CLEANUP(sets_deinit) struct disjoint_sets sets = sets_new(count);
	AUTO_FREE bool *is_called = NEW(bool, count);

	close_rings(builder, is_called);
	share_credits(builder, &sets);
	for (uint32_t i = 0; i < count; i++) {
		struct station *station = &network->stations.at[i],
			       *first = &network->stations.at[sets_find(&sets, i)];

		if (station->trigger != TRIGGER_MESSAGE)
			continue;
		is_called[i] |= is_call(builder, station->feeder,
					find_route(&network->stations.at[station->feeder], i));
		if (!is_called[i] && !station->is_closed)
			continue;
		if (first->credit == NONE) {
			station->credit = network->credits.len;
			vec_push(&network->credits, { 0 });
		} else {
			station->credit = first->credit;
		}
		add_to_credit(builder, i, is_called[i]);
	}
	drop_routes_against_credits(builder, &sets);
	count_requests_in_flight(network);
}

void network_init(struct network *network, const struct grouping *grouping,
		  const struct contention *contention, const struct network_hints *hints)
{
	struct builder builder = { .network = network,
				   .summary = grouping->summary,
				   .hints = hints };

	*network = (struct network){ grouping, contention };
	requests_init(&network->requests, grouping);
	find_stations(network, &builder.contacts, hints);
	builder.senders = NEW(index_vec, network->stations.len);
	builder.feeds_bottleneck = NEW(bool, network->stations.len);
	find_measured_locks(network);
	find_routes(&builder);
	/* The first pass drops routes, and so may part a source from what held it back. */
	find_triggers(&builder);
	find_triggers(&builder);
	if (hints->loop != LOOP_NONE && network->main_source != NONE)
		override_loop(&builder);
	vec_each(station, &network->stations) {
		add_queued_items(station);
		station->size = size_of(&builder, station);
	}
	find_credits(&builder);
	find_other_locks(network, &builder.contacts);
	for (size_t i = 0; i < network->stations.len; i++)
		vec_free(&builder.senders[i]);
	free(builder.senders);
	free(builder.feeds_bottleneck);
	vec_free(&builder.contacts);
}

void network_deinit(struct network *network)
{
	vec_each(station, &network->stations) {
		vec_free(&station->threads);
		vec_free(&station->routes);
		vec_free(&station->locks);
	}
	vec_free(&network->stations);
	vec_free(&network->credits);
	vec_free(&network->locks);
	free(network->station_of);
	requests_deinit(&network->requests);
}
