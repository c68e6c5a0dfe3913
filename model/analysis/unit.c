// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/unit.h"

#include <math.h>

#include "model/analysis/station_locks.h"

/* The unit that a thread works on, as far as the wake-ups show it. */
struct followed_unit {
	struct span span;
	bool is_counted;
};

const char *loop_name(enum loop loop)
{
	return loop == LOOP_OPEN ? "open" : "closed";
}

static bool serves_unit(const struct network *network, const struct station *station)
{
	return station_begins_units(network, &network->stations.at[station->source]);
}

static double sent_per_s(const struct station *station)
{
	double sum = 0;

	vec_each(route, &station->routes)
		sum += route->per_s;
	return sum;
}

static void count_requests(struct unit_of_work *unit, const struct network *network)
{
	const struct requests *requests = &network->requests;

	unit->kind = UNIT_REQUESTS;
	unit->name = requests->round_trips > 1 ? "transactions" : "requests";
	unit->has_latency = true;
	histogram_merge(&unit->latencies, &requests->latencies);
	vec_each(station, &network->stations) {
		if (station_begins_units(network, station))
			unit->per_s_by_station[station - network->stations.at] =
				station->requests_per_s / requests->round_trips;
	}
	if (unit->loop == LOOP_OPEN)
		return;
	unit->clients = requests->clients;
	/* Little's law leaves no more time than this outside the unit. */
	unit->think_ns = CLAMP(ratio(NS_PER_S * (double)requests->clients * requests->round_trips,
				     requests->per_s) -
				       ratio(requests->latencies.sum, requests->latencies.count),
			       0, requests->think_ns);
}

static void count_arrivals(struct unit_of_work *unit, const struct network *network, double run_ns)
{
	const struct station *main = &network->stations.at[network->main_source];
	const struct thread_summary *totals = &main->totals;
	bool is_light =
		main->routes.len && network->grouping->groups.at[main->group].totals.run_ns <
					    GENERATOR_WORK_SHARE * run_ns;

	unit->kind = UNIT_VISITS;
	unit->has_latency = true;
	unit->is_periodic = thread_is_periodic(totals);
	unit->name = unit->is_periodic ? "periods" : "requests";
	unit->is_forwarded = is_light && sent_per_s(main) < main->visits_per_s;
	unit->is_generated = is_light && !unit->is_periodic && main->routes.len == 1 &&
			     network->stations.at[main->routes.at[0].to].credit == NONE &&
			     2 * totals->by_cause[CAUSE_TIMER] > thread_bursts(totals) &&
			     sent_per_s(main) < GENERATOR_FAN_OUT * main->visits_per_s;
	vec_each(station, &network->stations) {
		if (station_begins_units(network, station))
			unit->per_s_by_station[station - network->stations.at] =
				unit->is_forwarded || unit->is_generated ? sent_per_s(station)
									 : station->visits_per_s;
	}
}

/* Counts what the first stage of a pipeline passes on, where it is read: a pipe holds a lot. */
static bool count_messages(struct unit_of_work *unit, const struct network *network)
{
	uint32_t group = NONE;

	vec_each(station, &network->stations) {
		vec_each(route, &station->routes) {
			const struct station *to = &network->stations.at[route->to];

			if (!serves_unit(network, station) || !to->by_messages ||
			    to->group == station->group)
				continue;
			group = group == NONE ? station->group : group;
			if (station->group == group)
				unit->per_s_by_station[route->to] += route->per_s * route->batch;
		}
	}
	unit->kind = UNIT_MESSAGES;
	unit->name = "messages";
	return group != NONE;
}

/* One thread that sets others going and waits for them, again and again. */
static bool count_rounds(struct unit_of_work *unit, const struct network *network)
{
	const struct station *main = &network->stations.at[network->main_source];
	bool calls = false;

	vec_each(route, &main->routes) {
		const struct station *to = &network->stations.at[route->to];

		calls |= to->credit != NONE && network->credits.at[to->credit].is_call &&
			 !to->is_born && route->per_s >= main->visits_per_s &&
			 to->group != main->group;
	}
	if (!calls || main->threads.len > 1)
		return false;
	unit->kind = UNIT_VISITS;
	unit->name = "rounds";
	unit->has_latency = true;
	unit->clients = 1;
	unit->per_s_by_station[network->main_source] = main->visits_per_s;
	return true;
}

/* Without messages, each wake-up from outside is taken for a request of the thread's own client. */
static void count_wakeups(struct unit_of_work *unit, const struct network *network)
{
	const struct thread_summary *totals = &network->stations.at[network->main_source].totals;

	unit->kind = UNIT_VISITS;
	unit->name = "requests";
	unit->has_latency = true;
	unit->think_ns = ratio(totals->blocked_ns[CAUSE_OUTSIDE], totals->by_cause[CAUSE_OUTSIDE]);
	vec_each(station, &network->stations) {
		if (!station_begins_units(network, station))
			continue;
		unit->per_s_by_station[station - network->stations.at] = summary_per_s(
			network->grouping->summary, station->totals.by_cause[CAUSE_OUTSIDE]);
		unit->clients += station->size;
	}
}

/* The user has closed the loop, and what arrived is still the unit. */
static void count_closed_arrivals(struct unit_of_work *unit, const struct network *network)
{
	unit->kind = UNIT_VISITS;
	unit->name = "requests";
	vec_each(station, &network->stations) {
		if (station_begins_units(network, station))
			unit->per_s_by_station[station - network->stations.at] =
				station->visits_per_s;
	}
}

static double work_ns(const struct station *station)
{
	double ns = station->totals.run_ns;

	vec_each(use, &station->locks)
		ns -= use->spin_ns;
	return fmax(ns, NOTED_SHARE * station->totals.run_ns);
}

static void count_work(struct unit_of_work *unit, const struct network *network)
{
	const struct grouping *grouping = network->grouping;
	const struct station *busiest = &network->stations.at[network->main_source];

	vec_each(station, &network->stations) {
		if (serves_unit(network, station) &&
		    grouping->groups.at[station->group].totals.run_ns >
			    grouping->groups.at[busiest->group].totals.run_ns)
			busiest = station;
	}
	unit->kind = UNIT_WORK;
	unit->name = "CPU microseconds";
	vec_each(station, &network->stations) {
		/* Equals that take turns at a lock do one job, whichever of them gets the CPU. */
		if (station->group == busiest->group ||
		    (station->trigger == TRIGGER_SELF && busiest->trigger == TRIGGER_SELF &&
		     stations_share_lock(station, busiest)))
			unit->per_s_by_station[station - network->stations.at] =
				summary_per_s(grouping->summary, work_ns(station)) / NS_PER_US;
	}
}

/* The group's messages if they were seen, and otherwise what sets it going. */
static void count_group(struct unit_of_work *unit, const struct network *network, uint32_t group)
{
	const struct group *own = &network->grouping->groups.at[group];
	double per_s =
		own->passes_messages
			? sampled_per_s(network->grouping, group,
					own->traffic.received ?: own->traffic.sent)
			: summary_per_s(network->grouping->summary, thread_bursts(&own->totals));
	double visits_per_s = 0;

	unit->kind = own->passes_messages ? UNIT_MESSAGES : UNIT_VISITS;
	unit->name = own->passes_messages ? "messages" : "activations";
	unit->has_latency = unit->loop == LOOP_OPEN;
	vec_each(station, &network->stations)
		visits_per_s += station->group == group ? station->visits_per_s : 0;
	vec_each(station, &network->stations) {
		if (station->group == group)
			unit->per_s_by_station[station - network->stations.at] =
				station->visits_per_s *
				(unit->loop == LOOP_OPEN ? 1 : per_s / visits_per_s);
	}
}

/* Times each unit from the wake-up that began it to the end of all that it woke. */
static void follow_units(struct unit_of_work *unit, const struct network *network)
{
	const struct summary *summary = network->grouping->summary;
	AUTO_FREE uint32_t *unit_of = NEW(uint32_t, summary->threads.len); /* 0 for none */
	AUTO_VEC VEC(struct followed_unit) units = { 0 };

	vec_push(&units, { 0 });
	vec_each(slice, &summary->kept_slices) {
		uint32_t index = network->station_of[slice->thread];
		bool goes_on = slice->cause == CAUSE_RESUMED || slice->cause == CAUSE_IO ||
			       slice->wait == WAIT_LOCK;
		bool is_reply = slice->waker != NONE && unit->loop == LOOP_OPEN &&
				network->station_of[slice->waker] > index;
		uint32_t *own = &unit_of[slice->thread];

		if (index == NONE)
			continue;
		if (!goes_on && !is_reply && unit_begins_in(unit, network, slice->thread)) {
			*own = units.len;
			vec_push(&units,
				 { { slice->ready_ns, 0 },
				   !unit->is_forwarded || network->stations.at[index].trigger ==
								  TRIGGER_MESSAGE });
		} else if (!goes_on) {
			*own = slice->waker == NONE ? 0 : unit_of[slice->waker];
			units.at[*own].is_counted = *own;
		}
		units.at[*own].span.to_ns = MAX(units.at[*own].span.to_ns, slice->end_ns);
	}
	vec_each(followed, &units) {
		if (followed->is_counted)
			histogram_add(&unit->latencies, span_length(followed->span));
	}
}

void find_unit(struct unit_of_work *unit, const struct network *network, uint32_t group)
{
	AUTO_FREE bool *is_on_path = NEW(bool, network->grouping->groups.len);
	const struct station *main;
	double run_ns = 0;

	*unit = (struct unit_of_work){ .per_s_by_station = NEW(double, network->stations.len) };
	if (network->main_source == NONE)
		return;
	main = &network->stations.at[network->main_source];
	unit->loop = main->is_closed ? LOOP_CLOSED : LOOP_OPEN;
	vec_each(station, &network->stations) {
		const struct station *feeder =
			station->feeder == NONE ? NULL : &network->stations.at[station->feeder];

		if (!serves_unit(network, station))
			continue;
		run_ns += station->totals.run_ns;
		/* What few units set off, such as a collection, is not on their way. */
		if (is_on_path[station->group] ||
		    (feeder && (!is_on_path[feeder->group] ||
				station->visits_per_s * RARE_VISITS < feeder->visits_per_s)))
			continue;
		is_on_path[station->group] = true;
		vec_push(&unit->path, station->group);
	}
	if (group != NONE && (group != main->group || !main->requests_per_s))
		count_group(unit, network, group);
	else if (main->requests_per_s)
		count_requests(unit, network);
	else if (unit->loop == LOOP_OPEN)
		count_arrivals(unit, network, run_ns);
	else if (main->was_open)
		count_closed_arrivals(unit, network);
	else if (station_answers_at_once(main))
		count_wakeups(unit, network);
	else if (!count_messages(unit, network) && !count_rounds(unit, network))
		count_work(unit, network);
	for (size_t i = 0; i < network->stations.len; i++)
		unit->per_s += unit->per_s_by_station[i];
	if (unit->kind == UNIT_VISITS && unit->has_latency)
		follow_units(unit, network);
}

void unit_deinit(struct unit_of_work *unit)
{
	free(unit->per_s_by_station);
	histogram_deinit(&unit->latencies);
	vec_free(&unit->path);
}
