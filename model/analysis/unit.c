// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/unit.h"

#include <math.h>

#include "model/analysis/arrivals.h"
#include "model/analysis/graph.h"
#include "model/analysis/requests.h"
#include "model/params.h"

struct finder {
	const struct grouping *grouping;
	arrivals_vec arrivals;
	arc_vec arcs;		     /* the ways that work goes between groups */
	index_vec busiest;	     /* the linked groups with the most work */
	double work_ns, activations; /* theirs; the activations are those that were followed */
};

static void finder_deinit(struct finder *finder)
{
	arrivals_deinit(&finder->arrivals);
	vec_free(&finder->arcs);
	vec_free(&finder->busiest);
}

const char *loop_name(enum loop loop)
{
	return loop == LOOP_OPEN ? "open" : "closed";
}

static double per_second(const struct grouping *grouping, double count)
{
	return ratio(count * NS_PER_S, span_length(grouping->summary->span));
}

static double waits_of(const struct group *group)
{
	return (double)(group->totals.activations - group->totals.lock_waits);
}

/* Groups that hardly ever wait, such as a batch job's, have no unit to count. */
static struct error *find_busiest(struct finder *finder)
{
	const struct grouping *grouping = finder->grouping;
	size_t groups = grouping->groups.len;
	AUTO_FREE uint32_t *component_of = NEW(uint32_t, groups);
	AUTO_FREE double *work_ns = NEW(double, groups);
	AUTO_FREE double *activations = NEW(double, groups);
	uint32_t count, best = NONE;

	vec_each(link, &grouping->links) {
		if (link->kind == LINK_WORK)
			vec_push(&finder->arcs, { link->from, link->to });
	}
	vec_each(flow, &grouping->flows) {
		if (flow->kind != MESSAGE_REPLY && flow->sender != NONE && flow->receiver != NONE)
			vec_push(&finder->arcs, { flow->sender, flow->receiver });
	}
	TRY(graph_components(groups, &finder->arcs, CONNECTED_WEAKLY, component_of, &count));
	for (size_t i = 0; i < groups; i++) {
		const struct group *group = &grouping->groups.at[i];

		if (group->role == ROLE_IDLE)
			continue;
		work_ns[component_of[i]] += group->totals.run_ns;
		activations[component_of[i]] += group->totals.activations;
	}
	for (uint32_t i = 0; i < count; i++) {
		if (activations[i] > FEW_WAKEUPS && (best == NONE || work_ns[i] > work_ns[best]))
			best = i;
	}
	for (size_t i = 0; i < groups; i++) {
		if (component_of[i] != best || grouping->groups.at[i].role == ROLE_IDLE)
			continue;
		vec_push(&finder->busiest, i);
		finder->work_ns += grouping->groups.at[i].totals.run_ns;
		finder->activations += finder->arrivals.at[i].activations;
	}
	return NULL;
}

/* A thread that hands work on may also wake just to poll; one that does the work has no such sign.
 */
static bool forwards(const struct finder *finder, uint32_t group)
{
	return 2.0 * finder->grouping->groups.at[group].totals.run_ns <= finder->work_ns ||
	       2 * finder->arrivals.at[group].forwarded_latencies.count >
		       finder->arrivals.at[group].latencies.count;
}

static const struct histogram *arrivals_at(const struct finder *finder, uint32_t group)
{
	const struct group_arrivals *arrivals = &finder->arrivals.at[group];

	return forwards(finder, group) ? &arrivals->forwarded_latencies : &arrivals->latencies;
}

/* The group whose timers or outside wake-ups drive the rest, or NONE. */
static uint32_t find_driver(const struct finder *finder)
{
	double most = LEAST_ARRIVAL_SHARE * finder->activations;
	uint32_t best = NONE;

	vec_each(group, &finder->busiest) {
		double count = arrivals_at(finder, *group)->count;

		if (count > most &&
		    (forwards(finder, *group) ||
		     count >= LEAST_OWN_ARRIVAL_SHARE * finder->arrivals.at[*group].activations)) {
			most = count;
			best = *group;
		}
	}
	return best;
}

static void add_arrivals(struct unit_of_work *unit, const struct finder *finder, uint32_t source)
{
	const struct thread_summary *totals = &finder->grouping->groups.at[source].totals;
	const struct histogram *latencies = arrivals_at(finder, source);

	vec_push(&unit->sources, source);
	unit->per_s +=
		per_second(finder->grouping,
			   totals->by_cause[CAUSE_TIMER] + totals->by_cause[CAUSE_OUTSIDE]) *
		ratio(unit->is_generated ? finder->arrivals.at[source].forwards : latencies->count,
		      finder->arrivals.at[source].latencies.count);
	histogram_merge(&unit->latencies, latencies);
}

static void describe_open_loop(struct unit_of_work *unit, const struct finder *finder,
			       uint32_t driver)
{
	const struct grouping *grouping = finder->grouping;
	const struct thread_summary *totals = &grouping->groups.at[driver].totals;
	const struct group_arrivals *arrivals = &finder->arrivals.at[driver];

	unit->loop = LOOP_OPEN;
	unit->is_forwarded = forwards(finder, driver);
	unit->is_periodic =
		totals->by_cause[CAUSE_TIMER] > totals->by_cause[CAUSE_OUTSIDE] &&
		totals->interval_change_ns < PERIODIC_CHANGE_SHARE * totals->interval_ns;
	unit->is_generated =
		unit->is_forwarded && !unit->is_periodic &&
		grouping->groups.at[driver].role == ROLE_PRODUCER &&
		2 * totals->by_cause[CAUSE_TIMER] > waits_of(&grouping->groups.at[driver]) &&
		totals->run_ns < GENERATOR_WORK_SHARE * finder->work_ns &&
		arrivals->forwards < GENERATOR_FAN_OUT * arrivals->forwarded_latencies.count;
	unit->name = unit->is_periodic ? "periods" : "requests";
	add_arrivals(unit, finder, driver);
	/* Periodic threads are apart only by their periods. */
	for (uint32_t i = 0; i < grouping->groups.len; i++) {
		if (i != driver && grouping->groups.at[i].role == ROLE_PERIODIC &&
		    grouping->groups.at[driver].role == ROLE_PERIODIC && !unit->is_forwarded) {
			vec_push(&unit->sources, i);
			unit->per_s += per_second(
				grouping, grouping->groups.at[i].totals.by_cause[CAUSE_TIMER]);
			histogram_merge(&unit->latencies, &finder->arrivals.at[i].latencies);
		}
	}
}

/* The one that has the role, or else any, with the most waits. */
static uint32_t find_group_in_role(const struct finder *finder, enum role role)
{
	const struct group *groups = finder->grouping->groups.at;
	uint32_t best = finder->busiest.at[0];

	vec_each(group, &finder->busiest) {
		if ((COMPARE(groups[*group].role == role, groups[best].role == role)
			     ?: COMPARE(waits_of(&groups[*group]), waits_of(&groups[best]))) > 0)
			best = *group;
	}
	return best;
}

/* Among threads that look like equals, a process's first one is the one that hands out the work. */
static uint32_t find_leader(const struct summary *summary, const struct group *group)
{
	const struct thread *threads = summary->trace->threads.at,
			    *first = &threads[group->threads.at[0]];
	const struct thread_summary *totals = &summary->threads.at[first->id];

	return group->role == ROLE_MUTUAL && group->threads.len > 1 && first->tid == first->tgid &&
			       threads[group->threads.at[1]].tgid == first->tgid &&
			       totals->activations - totals->lock_waits > FEW_WAKEUPS
		       ? first->id
		       : NONE;
}

static void describe_closed_loop(struct unit_of_work *unit, const struct finder *finder)
{
	const struct grouping *grouping = finder->grouping;
	uint32_t source = find_group_in_role(finder, ROLE_PRODUCER);
	const struct group *group = &grouping->groups.at[source];
	const struct thread_summary *totals;

	unit->loop = LOOP_CLOSED;
	unit->leader = find_leader(grouping->summary, group);
	unit->name =
		group->role == ROLE_PRODUCER || unit->leader != NONE ? "rounds" : "activations";
	vec_push(&unit->sources, source);
	totals = unit_source_totals(unit, grouping);
	unit->per_s = per_second(grouping,
				 totals->activations -
					 (waits_of(group) > FEW_WAKEUPS ? totals->lock_waits : 0));
	if (unit->leader == NONE)
		histogram_merge(&unit->latencies, &finder->arrivals.at[source].intervals);
}

static void set_source(struct unit_of_work *unit, uint32_t group, enum unit_evidence evidence)
{
	unit->evidence = evidence;
	unit->is_periodic = unit->is_generated = false;
	unit->leader = NONE;
	unit->sources.len = 0;
	vec_push(&unit->sources, group);
	histogram_deinit(&unit->latencies);
	unit->latencies = (struct histogram){ 0 };
}

/* No timer is as short as the pauses that a client leaves when it goes as fast as it can. */
static bool outside_waits_for_replies(const struct group_arrivals *server,
				      const struct requests *requests)
{
	return requests->follow_replies ||
	       ratio(server->outside_wait_ns, server->outside_waits) < TIMER_SLACK_NS;
}

static bool sleeps_for_fixed_times(const struct thread_summary *client)
{
	return client->by_cause[CAUSE_TIMER] >
		       client->by_cause[CAUSE_OUTSIDE] + 2 * client->deadline_waits &&
	       !thread_keeps_a_clock(client);
}

static void count_requests(struct unit_of_work *unit, const struct finder *finder, uint32_t group,
			   bool is_server)
{
	CLEANUP(requests_deinit) struct requests requests;

	requests_init(&requests, finder->grouping, group, is_server);
	if (requests.count < FEW_WAKEUPS)
		return;
	set_source(unit, group, is_server ? UNIT_BY_OUTSIDE_REQUESTS : UNIT_BY_REQUESTS);
	unit->name = requests.round_trips > 1 ? "transactions" : "requests";
	unit->round_trips = requests.round_trips;
	unit->in_flight = MAX(requests.in_flight, 1);
	unit->per_s = sampled_per_s(finder->grouping, group, requests.count / requests.round_trips);
	SWAP(unit->latencies, requests.latencies);
	if (!is_server && unit->loop == LOOP_OPEN) {
		unit->has_pauses =
			requests.follow_replies ||
			sleeps_for_fixed_times(&finder->grouping->groups.at[group].totals);
		if (!unit->has_pauses)
			SWAP(unit->gaps_ns, requests.gaps_ns);
	}
	if (is_server && outside_waits_for_replies(&finder->arrivals.at[group], &requests))
		unit->loop = LOOP_CLOSED;
}

/* Messages, where they were seen at the start of the work, count it better than wake-ups do. */
static void use_messages(struct unit_of_work *unit, const struct finder *finder)
{
	const struct grouping *grouping = finder->grouping;
	uint32_t client = find_group_in_role(finder, ROLE_CLIENT), source = unit->sources.at[0];
	const struct group *group = &grouping->groups.at[source];

	if (grouping->groups.at[client].role == ROLE_CLIENT &&
	    (unit->loop == LOOP_CLOSED || client == source)) {
		count_requests(unit, finder, client, false);
		return;
	}
	vec_each(server, &finder->busiest) {
		if (find_flow(grouping, NONE, *server, MESSAGE_REQUEST) &&
		    (unit->loop == LOOP_CLOSED || *server == source)) {
			count_requests(unit, finder, *server, true);
			return;
		}
	}
	vec_each(flow, &grouping->flows) {
		if (unit->loop != LOOP_CLOSED || flow->kind != MESSAGE_STREAM ||
		    flow->sender != source || flow->receiver == NONE || !group->passes_messages)
			continue;
		set_source(unit, source, UNIT_BY_STREAM);
		unit->name = "messages";
		unit->per_s = sampled_per_s(grouping, source, group->traffic.sent);
	}
}

static struct error *find_path(struct unit_of_work *unit, const struct finder *finder)
{
	size_t groups = finder->grouping->groups.len;
	AUTO_FREE uint32_t *distance = NEW(uint32_t, groups);

	TRY(graph_distances(groups, &finder->arcs, &unit->sources, distance));
	for (uint32_t step = 0, before = NONE; unit->path.len != before; step++) {
		before = unit->path.len;
		for (uint32_t group = 0; group < groups && step < LONGEST_PATH; group++) {
			if (distance[group] == step)
				vec_push(&unit->path, group);
		}
	}
	return NULL;
}

struct error *find_unit(struct unit_of_work *unit, const struct grouping *grouping)
{
	CLEANUP(finder_deinit) struct finder finder = { .grouping = grouping };
	uint32_t driver;

	*unit = (struct unit_of_work){ .leader = NONE };
	follow_arrivals(&finder.arrivals, grouping);
	TRY(find_busiest(&finder));
	if (!finder.busiest.len)
		return NULL;
	unit->work_ns = finder.work_ns;
	driver = find_driver(&finder);
	if (driver == NONE)
		describe_closed_loop(unit, &finder);
	else
		describe_open_loop(unit, &finder, driver);
	use_messages(unit, &finder);
	return find_path(unit, &finder);
}

void unit_deinit(struct unit_of_work *unit)
{
	histogram_deinit(&unit->latencies);
	vec_free(&unit->gaps_ns);
	vec_free(&unit->sources);
	vec_free(&unit->path);
}
