// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/act.h"

#include <math.h>

enum {
	BYTES_PER_TASK = 250,  /* the least that leaves a thread a few activations of its own */
	MOST_MEETINGS = 12000, /* rt-app's start-up is quadratic in them */
};

struct candidate {
	enum coupling coupling;
	bool pools;
	/* Added to the error, for what the dry run does not see: how an encoding bears change. */
	double handicap[2]; /* by dialect; negative if it is not to be had */
};

static const struct candidate candidates[] = {
	{ COUPLING_QUEUED, true, { -1, 0 } },	      { COUPLING_QUEUED, false, { -1, 0.03 } },
	{ COUPLING_LOSSY, true, { 0, -1 } },	      { COUPLING_LOSSY, false, { 0.02, 0.05 } },
	{ COUPLING_LOCKSTEP, false, { 0.02, 0.06 } },
};

/* For when all of those stall, as a pool that shares a script can in a cycle. */
static const struct candidate last_resorts[] = { { COUPLING_LOSSY, true, { -1, 0 } },
						 { COUPLING_NONE, false, { 0, 0 } } };

static const enum liberty liberties[] = { ORDERED_LOCKS, TIMED_BIRTHS, FORCED_GAPS, ONE_SCENE };

/* After one lost post, a replay no longer follows the trace event for event. */
static const double INEXACT_HANDICAP = 0.03;

static bool has_one_affinity(const struct group *group, const struct trace *trace)
{
	vec_each(id, &group->threads) {
		if (strcmp(trace->threads.at[*id].affinity,
			   trace->threads.at[group->threads.at[0]].affinity) != 0)
			return false;
	}
	return true;
}

/* Makes each group's threads share a task if they have to, or, with `pools`, if they are a pool. */
static bool choose_pools(const struct drafter *drafter, bool pools, bool *pooled)
{
	const struct production *production = drafter->production;
	const struct grouping *grouping = &production->workload->grouping;
	const struct ensemble *ensemble = &drafter->census->ensemble;
	size_t lasting = 0;
	bool any = false;

	vec_each(id, &ensemble->threads)
		lasting += !grouping->groups.at[grouping->group_of[*id]].transient;
	vec_each(id, &ensemble->threads) {
		uint32_t index = grouping->group_of[*id];
		const struct group *group = &grouping->groups.at[index];
		bool crowded = !production->exact && !group->transient &&
			       lasting * BYTES_PER_TASK > drafter->bytes && group->threads.len > 8;
		bool is_pool = (group->role == ROLE_CONSUMER || group->role == ROLE_STAGE ||
				group->transient) &&
			       group->threads.len > 1;

		/* The threads of one task have one affinity. */
		is_pool &= !production->settings.keep_affinity ||
			   has_one_affinity(group, &production->workload->trace);
		pooled[index] = production->what_ifs.threads[index] ||
				(crowded && !ensemble->solo) ||
				(pools && is_pool && !production->exact);
		any |= pooled[index];
	}
	return any;
}

static void keep_draft(struct act *act, struct draft draft, size_t bytes)
{
	vec_push(&act->drafts, draft);
	for (struct draft *at = vec_last(&act->drafts);
	     at > act->drafts.at && draft_is_better(at, at - 1, bytes); at--)
		SWAP(at[0], at[-1]);
}

/* Sets *score to the draft's error with its handicap. */
static struct error *try_encoding(struct act *act, const struct drafter *drafter,
				  const struct encoding *encoding, double handicap, double *score)
{
	struct draft draft;
	struct error *error = drafter_fit(drafter, encoding, &draft);

	*score = draft.error += handicap;
	if (error || isinf(draft.error))
		script_deinit(&draft.script);
	else
		keep_draft(act, draft, drafter->bytes);
	return error;
}

static double handicap_of(enum liberty liberty, const struct drafter *drafter)
{
	switch (liberty) {
	case ORDERED_LOCKS:
		return 0.02;
	case TIMED_BIRTHS:
		/* On full CPUs, births that do not wait for their turn pile up at the least delay.
		 */
		return 0.04 + 0.3 * pow(1 - drafter->production->machine.costs.idle_share, 4);
	case FORCED_GAPS:
		return 0.01;
	default:
		/* Without epochs, one scene loses only the rare lulls and surges. */
		return drafter->epochs.len > 1 ? 0.05 : 0.015;
	}
}

/* Takes each liberty in turn, and keeps it if it helps by more than its handicap. */
static struct error *try_liberties(struct act *act, const struct drafter *drafter,
				   struct encoding encoding, double handicap)
{
	double best, score;

	TRY(try_encoding(act, drafter, &encoding, handicap, &best));
	for (size_t i = 0; i < ARRAY_SIZE(liberties); i++) {
		struct encoding freer = encoding;
		double extra = handicap_of(liberties[i], drafter);

		if (!(drafter->relevant_liberties & liberties[i]) || best < handicap + extra)
			continue;
		freer.liberties |= liberties[i];
		TRY(try_encoding(act, drafter, &freer, handicap + extra, &score));
		if (score < best) {
			best = score;
			encoding = freer;
			handicap += extra;
		}
	}
	return NULL;
}

static struct error *try_candidate(struct act *act, const struct drafter *drafter,
				   const struct candidate *candidate)
{
	const struct production *production = drafter->production;
	AUTO_FREE bool *pooled = NEW(bool, production->workload->grouping.groups.len);
	bool must_pool = choose_pools(drafter, false, pooled),
	     any = choose_pools(drafter, candidate->pools, pooled);
	struct encoding encoding = {
		.coupling = candidate->coupling,
		.pooled = pooled,
		/* Upstream hangs at the end if two threads wait for one signal. */
		.pools_queue = production->settings.dialect == DIALECT_UPSTREAM,
		.shortest_block_ns = shortest_block_ns(),
		.once = production->exact,
		.repeat_share = 1
	};
	double handicap = candidate->handicap[production->settings.dialect];
	bool coupled = drafter->handoffs && act->ensemble.threads.len > 1;

	if (handicap < 0 || (candidate->pools && !any) || (!coupled && act->drafts.len))
		return NULL;
	/* The same coupling with pools covers this, and a barrier would count every instance. */
	if (must_pool && !candidate->pools && candidate->coupling != COUPLING_NONE)
		return NULL;
	if (candidate->coupling == COUPLING_LOCKSTEP && production->exact &&
	    drafter->handoffs > MOST_MEETINGS)
		return NULL;
	if (production->exact && candidate->coupling == COUPLING_LOSSY)
		handicap += INEXACT_HANDICAP;
	return try_liberties(act, drafter, encoding, handicap);
}

struct error *act_draft(struct act *act, const struct production *production,
			const struct census *census, size_t bytes)
{
	const struct grouping *grouping = &production->workload->grouping;
	CLEANUP(drafter_deinit) struct drafter drafter;

	*act = (struct act){ .ensemble = census->ensemble };
	vec_unshare(&act->ensemble.threads);
	drafter_init(&drafter, production, census, bytes);
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
		TRY(try_candidate(act, &drafter, &candidates[i]));
	for (size_t i = 0; i < ARRAY_SIZE(last_resorts) && !act->drafts.len; i++)
		TRY(try_candidate(act, &drafter, &last_resorts[i]));
	if (!act->drafts.len)
		return error_new(
			"every encoding of group %s would stall in rt-app; try another span with --from and --to",
			grouping->groups.at[grouping->group_of[act->ensemble.threads.at[0]]].name);
	return NULL;
}

void act_deinit(struct act *act)
{
	vec_free(&act->ensemble.threads);
	vec_each(draft, &act->drafts)
		script_deinit(&draft->script);
	vec_free(&act->drafts);
}
