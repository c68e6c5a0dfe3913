// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/roles.h"

#include <math.h>

#include "model/analysis/graph.h"
#include "model/params.h"

/* What is known of one group's place in its cycle. A group in no cycle is a cycle of one. */
struct cycle_flow {
	double fed;	       /* wake-ups from outside the cycle */
	double sent, received; /* within the cycle, to and from other groups */
	bool feeds, is_fed, has_equals;
	bool writes_stream, reads_stream;
};

/* Ways to tell where work enters a cycle, the surest first. Each scores a group from 0 up. */
struct root_rule {
	double (*score)(const struct group *group, const struct cycle_flow *flow);
	double least; /* below this, the best score says nothing */
};

static double starts_stream(const struct group *group, const struct cycle_flow *flow)
{
	(void)group;
	return flow->writes_stream && !flow->reads_stream;
}

/* Work arrives by a clock, from the outside, or from a group upstream. A sleep may be work. */
static double arrival_share(const struct group *group, const struct cycle_flow *flow)
{
	const struct thread_summary *totals = &group->totals;
	double sleeps = totals->by_cause[CAUSE_TIMER] - totals->deadline_waits;

	return ratio(flow->fed + totals->by_cause[CAUSE_OUTSIDE] + totals->deadline_waits +
			     SLEEP_DRIVE_WEIGHT * sleeps,
		     totals->activations - totals->lock_waits);
}

/* Threads that come and go were started by somebody. */
static double is_lasting(const struct group *group, const struct cycle_flow *flow)
{
	(void)flow;
	return !group->transient;
}

static double net_outflow(const struct group *group, const struct cycle_flow *flow)
{
	(void)group;
	return ratio(fmax(flow->sent - flow->received, 0), flow->sent + flow->received);
}

static double fewest_threads(const struct group *group, const struct cycle_flow *flow)
{
	(void)flow;
	return 1.0 / group->threads.len;
}

static double least_work(const struct group *group, const struct cycle_flow *flow)
{
	(void)flow;
	return 1.0 / (group->totals.run_ns + 1);
}

static const struct root_rule root_rules[] = {
	{ starts_stream, 0 },  { arrival_share, LEAST_DRIVE_SHARE },
	{ is_lasting, 0 },     { net_outflow, LEAST_OUTFLOW_SHARE },
	{ fewest_threads, 0 }, { least_work, 0 }
};

static bool group_is_idle(const struct grouping *grouping, uint32_t group)
{
	return grouping->groups.at[group].idle;
}

static enum link_kind classify_link(const struct grouping *grouping, const struct link *link)
{
	const struct group *from = &grouping->groups.at[link->from],
			   *to = &grouping->groups.at[link->to];
	uint64_t work = link->count - link->lock_count;
	uint64_t least = MIN(from->totals.activations - from->totals.lock_waits,
			     to->totals.activations - to->totals.lock_waits);
	/* Starting and stopping a lasting thread takes a wake-up or two. */
	uint64_t start_and_stop = 2 * (to->transient ? 1 : to->threads.len);

	if (group_is_idle(grouping, link->from) || group_is_idle(grouping, link->to))
		return LINK_RARE;
	/* A writer that is always ahead seldom wakes its reader. */
	if (find_flow(grouping, link->from, link->to, MESSAGE_STREAM))
		return LINK_WORK;
	if (work > start_and_stop && work >= SIGNIFICANT_LINK_SHARE * least)
		return LINK_WORK;
	return link->lock_count > MAX(work, start_and_stop) ? LINK_LOCK : LINK_RARE;
}

/*
 * The roots of a cycle are the groups that score near the best, by the first rule that tells its
 * groups apart. If no rule does, they are equals, and all are roots.
 */
static void find_roots(const struct grouping *grouping, const struct cycle_flow *flows,
		       const uint32_t *cycle_of, uint32_t cycles, index_vec *roots)
{
	AUTO_FREE bool *settled = NEW(bool, cycles);
	size_t groups = grouping->groups.len;

	for (const struct root_rule *rule = root_rules; rule < root_rules + ARRAY_SIZE(root_rules);
	     rule++) {
		AUTO_FREE double *score = NEW(double, groups);
		AUTO_FREE double *best = NEW(double, cycles);
		AUTO_FREE bool *tells = NEW(bool, cycles);

		for (size_t i = 0; i < groups; i++) {
			score[i] = rule->score(&grouping->groups.at[i], &flows[i]);
			best[cycle_of[i]] = fmax(best[cycle_of[i]], score[i]);
		}
		for (size_t i = 0; i < groups; i++) {
			uint32_t cycle = cycle_of[i];

			tells[cycle] |= !settled[cycle] && best[cycle] > rule->least &&
					score[i] <= best[cycle] / 2;
		}
		for (size_t i = 0; i < groups; i++) {
			if (tells[cycle_of[i]] && score[i] > best[cycle_of[i]] / 2)
				vec_push(roots, i);
			settled[cycle_of[i]] |= tells[cycle_of[i]];
		}
	}
	for (size_t i = 0; i < groups; i++) {
		if (!settled[cycle_of[i]])
			vec_push(roots, i);
	}
}

static struct error *find_cycles(struct grouping *grouping, uint32_t *cycle_of, uint32_t *cycles)
{
	AUTO_VEC arc_vec arcs = { 0 };

	vec_each(link, &grouping->links) {
		link->kind = classify_link(grouping, link);
		if (link->kind == LINK_WORK)
			vec_push(&arcs, { link->from, link->to });
	}
	return graph_components(grouping->groups.len, &arcs, CONNECTED_STRONGLY, cycle_of, cycles);
}

/* How far each group is from the roots of its cycle. */
static struct error *find_depths(const struct grouping *grouping, struct cycle_flow *flows,
				 const uint32_t *cycle_of, uint32_t cycles, uint32_t *depth)
{
	AUTO_VEC arc_vec inner = { 0 };
	AUTO_VEC index_vec roots = { 0 };

	vec_each(link, &grouping->links) {
		double work = link->count - link->lock_count;

		if (link->kind != LINK_WORK || link->from == link->to)
			continue;
		if (cycle_of[link->from] != cycle_of[link->to]) {
			flows[link->to].fed += work;
			continue;
		}
		flows[link->from].sent += work;
		flows[link->to].received += work;
		vec_push(&inner, { link->from, link->to });
	}
	vec_each(flow, &grouping->flows) {
		if (flow->kind == MESSAGE_STREAM && flow->sender != NONE && flow->receiver != NONE)
			flows[flow->sender].writes_stream = flows[flow->receiver].reads_stream =
				true;
	}
	find_roots(grouping, flows, cycle_of, cycles, &roots);
	return graph_distances(grouping->groups.len, &inner, &roots, depth);
}

static enum role role_of(const struct group *group, const struct cycle_flow *flow)
{
	const struct thread_summary *totals = &group->totals;
	uint64_t wakeups = thread_wakeups(totals);

	if (flow->feeds)
		return flow->is_fed ? ROLE_STAGE : ROLE_PRODUCER;
	if (flow->is_fed)
		return ROLE_CONSUMER;
	if (flow->has_equals || totals->lock_waits > wakeups / 2)
		return ROLE_MUTUAL;
	if (totals->by_cause[CAUSE_TIMER] > wakeups / 2 &&
	    totals->interval_change_ns < totals->interval_ns / 2)
		return ROLE_PERIODIC;
	return ROLE_INDEPENDENT;
}

/* Where messages were seen, they settle which way the work goes, however few of them woke anybody.
 */
static void follow_requests(struct grouping *grouping)
{
	AUTO_FREE bool *asks = NEW(bool, grouping->groups.len);
	AUTO_FREE bool *answers = NEW(bool, grouping->groups.len);

	vec_each(flow, &grouping->flows) {
		if (flow->kind != MESSAGE_REQUEST || flow->sender == flow->receiver)
			continue;
		if (flow->sender != NONE)
			asks[flow->sender] = true;
		if (flow->receiver != NONE)
			answers[flow->receiver] = true;
	}
	for (size_t i = 0; i < grouping->groups.len; i++) {
		struct group *group = &grouping->groups.at[i];

		if (group->passes_messages && (asks[i] || answers[i]))
			group->role = !answers[i] ? ROLE_CLIENT
				      : asks[i]	  ? ROLE_STAGE
						  : ROLE_SERVER;
	}
	vec_each(link, &grouping->links) {
		if (link->from != link->to &&
		    find_flow(grouping, link->from, link->to, MESSAGE_REQUEST))
			link->kind = LINK_WORK;
		else if (link->from != link->to &&
			 find_flow(grouping, link->from, link->to, MESSAGE_REPLY))
			link->kind = LINK_REPLY;
	}
}

struct error *assign_roles(struct grouping *grouping)
{
	size_t groups = grouping->groups.len;
	AUTO_FREE struct cycle_flow *flows = NEW(struct cycle_flow, groups);
	AUTO_FREE uint32_t *cycle_of = NEW(uint32_t, groups);
	AUTO_FREE uint32_t *depth = NEW(uint32_t, groups);
	uint32_t cycles;

	TRY(find_cycles(grouping, cycle_of, &cycles));
	TRY(find_depths(grouping, flows, cycle_of, cycles, depth));
	vec_each(link, &grouping->links) {
		if (link->kind != LINK_WORK)
			continue;
		if (cycle_of[link->from] != cycle_of[link->to] ||
		    depth[link->from] < depth[link->to])
			flows[link->from].feeds = flows[link->to].is_fed = true;
		else if (depth[link->from] > depth[link->to])
			link->kind = LINK_REPLY;
		else
			flows[link->from].has_equals = flows[link->to].has_equals = true;
	}
	for (uint32_t i = 0; i < groups; i++) {
		struct group *group = &grouping->groups.at[i];

		group->role = group_is_idle(grouping, i) ? ROLE_IDLE : role_of(group, &flows[i]);
	}
	follow_requests(grouping);
	return NULL;
}
