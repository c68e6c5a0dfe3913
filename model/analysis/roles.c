// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/roles.h"

#include <math.h>

#include "model/analysis/graph.h"
#include "model/analysis/partition.h"

/* A link shapes the graph if it is this share of either end's activations. */
static const double SIGNIFICANT_SHARE = 0.05;

/* What is known of one group's place in its cycle. A group in no cycle is a cycle of one. */
struct standing {
	double fed;	       /* wake-ups from outside the cycle */
	double sent, received; /* within the cycle, to and from other groups */
	bool feeds, is_fed, has_equals;
};

/* Ways to tell where work enters a cycle, the surest first. Each scores a group from 0 up. */
struct clue {
	double (*score)(const struct group *group, const struct standing *standing);
	double least; /* below this, the best score says nothing */
};

/* Work arrives by a clock, from the outside, or from a group upstream. A sleep may be work. */
static double own_drive(const struct group *group, const struct standing *standing)
{
	const struct thread_summary *totals = &group->totals;
	double sleeps = totals->by_cause[CAUSE_TIMER] - totals->deadline_waits;

	return ratio(standing->fed + totals->by_cause[CAUSE_OUTSIDE] + totals->deadline_waits +
			     0.4 * sleeps,
		     totals->activations - totals->lock_waits);
}

/* Threads that come and go were started by somebody. */
static double permanence(const struct group *group, const struct standing *standing)
{
	(void)standing;
	return !group->transient;
}

static double net_outflow(const struct group *group, const struct standing *standing)
{
	(void)group;
	return ratio(fmax(standing->sent - standing->received, 0),
		     standing->sent + standing->received);
}

static double fewness(const struct group *group, const struct standing *standing)
{
	(void)standing;
	return 1.0 / group->threads.len;
}

static double lightness(const struct group *group, const struct standing *standing)
{
	(void)standing;
	return 1.0 / (group->totals.run_ns + 1);
}

static const struct clue clues[] = { { own_drive, 0.05 },
				     { permanence, 0 },
				     { net_outflow, 0.3 },
				     { fewness, 0 },
				     { lightness, 0 } };

static bool group_is_idle(const struct grouping *grouping, uint32_t group)
{
	return thread_is_idle(grouping->summary, grouping->groups.at[group].threads.at[0]);
}

static enum link_kind weigh(const struct grouping *grouping, const struct link *link)
{
	const struct group *from = &grouping->groups.at[link->from],
			   *to = &grouping->groups.at[link->to];
	uint64_t work = link->count - link->lock_count;
	uint64_t least = MIN(from->totals.activations - from->totals.lock_waits,
			     to->totals.activations - to->totals.lock_waits);
	/* Starting and stopping a lasting thread takes a wake-up or two. */
	uint64_t ceremony = 2 * (to->transient ? 1 : to->threads.len);

	if (group_is_idle(grouping, link->from) || group_is_idle(grouping, link->to))
		return LINK_RARE;
	if (work > ceremony && work >= SIGNIFICANT_SHARE * least)
		return LINK_WORK;
	return link->lock_count > MAX(work, ceremony) ? LINK_LOCK : LINK_RARE;
}

/*
 * The roots of a cycle are the groups that score near the best, by the first clue that tells its
 * groups apart. If no clue does, they are equals, and all are roots.
 */
static void find_roots(const struct grouping *grouping, const struct standing *standings,
		       const uint32_t *cycle_of, uint32_t cycles, index_vec *roots)
{
	AUTO_FREE bool *settled = NEW(bool, cycles);
	size_t groups = grouping->groups.len;

	for (const struct clue *clue = clues; clue < clues + ARRAY_SIZE(clues); clue++) {
		AUTO_FREE double *score = NEW(double, groups);
		AUTO_FREE double *best = NEW(double, cycles);
		AUTO_FREE bool *tells = NEW(bool, cycles);

		for (size_t i = 0; i < groups; i++) {
			score[i] = clue->score(&grouping->groups.at[i], &standings[i]);
			best[cycle_of[i]] = fmax(best[cycle_of[i]], score[i]);
		}
		for (size_t i = 0; i < groups; i++) {
			uint32_t cycle = cycle_of[i];

			tells[cycle] |= !settled[cycle] && best[cycle] > clue->least &&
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
		link->kind = weigh(grouping, link);
		if (link->kind == LINK_WORK)
			vec_push(&arcs, { link->from, link->to });
	}
	return graph_components(grouping->groups.len, &arcs, CONNECTED_STRONGLY, cycle_of, cycles);
}

/* How far each group is from the roots of its cycle. */
static struct error *find_depths(const struct grouping *grouping, struct standing *standings,
				 const uint32_t *cycle_of, uint32_t cycles, uint32_t *depth)
{
	AUTO_VEC arc_vec inner = { 0 };
	AUTO_VEC index_vec roots = { 0 };

	vec_each(link, &grouping->links) {
		double work = link->count - link->lock_count;

		if (link->kind != LINK_WORK || link->from == link->to)
			continue;
		if (cycle_of[link->from] != cycle_of[link->to]) {
			standings[link->to].fed += work;
			continue;
		}
		standings[link->from].sent += work;
		standings[link->to].received += work;
		vec_push(&inner, { link->from, link->to });
	}
	find_roots(grouping, standings, cycle_of, cycles, &roots);
	return graph_distances(grouping->groups.len, &inner, &roots, depth);
}

static enum role role_of(const struct group *group, const struct standing *standing)
{
	const struct thread_summary *totals = &group->totals;
	uint64_t wakeups = thread_wakeups(totals);

	if (standing->feeds)
		return standing->is_fed ? ROLE_STAGE : ROLE_PRODUCER;
	if (standing->is_fed)
		return ROLE_CONSUMER;
	if (standing->has_equals || totals->lock_waits > wakeups / 2)
		return ROLE_MUTUAL;
	if (totals->by_cause[CAUSE_TIMER] > wakeups / 2 &&
	    totals->interval_change_ns < totals->interval_ns / 2)
		return ROLE_PERIODIC;
	return ROLE_INDEPENDENT;
}

struct error *assign_roles(struct grouping *grouping)
{
	size_t groups = grouping->groups.len;
	AUTO_FREE struct standing *standings = NEW(struct standing, groups);
	AUTO_FREE uint32_t *cycle_of = NEW(uint32_t, groups);
	AUTO_FREE uint32_t *depth = NEW(uint32_t, groups);
	uint32_t cycles;

	TRY(find_cycles(grouping, cycle_of, &cycles));
	TRY(find_depths(grouping, standings, cycle_of, cycles, depth));
	vec_each(link, &grouping->links) {
		if (link->kind != LINK_WORK)
			continue;
		if (cycle_of[link->from] != cycle_of[link->to] ||
		    depth[link->from] < depth[link->to])
			standings[link->from].feeds = standings[link->to].is_fed = true;
		else if (depth[link->from] > depth[link->to])
			link->kind = LINK_REPLY;
		else
			standings[link->from].has_equals = standings[link->to].has_equals = true;
	}
	for (uint32_t i = 0; i < groups; i++) {
		struct group *group = &grouping->groups.at[i];

		group->role =
			group_is_idle(grouping, i) ? ROLE_IDLE : role_of(group, &standings[i]);
	}
	return NULL;
}
