// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/component_plan.h"

#include <math.h>

enum {
	BYTES_PER_TASK = 250,  /* the least that leaves a thread a few activations of its own */
	MOST_MEETINGS = 12000, /* rt-app's start-up is quadratic in them */
};

struct candidate {
	enum coupling coupling;
	bool pools;
	/* Added to the error, for what the dry run does not see: how an encoding bears change. */
	double penalty[2]; /* by dialect; negative if it is not to be had */
};

static const struct candidate candidates[] = {
	{ COUPLING_QUEUED, true, { -1, 0 } },	      { COUPLING_QUEUED, false, { -1, 0.03 } },
	{ COUPLING_LOSSY, true, { 0, -1 } },	      { COUPLING_LOSSY, false, { 0.02, 0.05 } },
	{ COUPLING_LOCKSTEP, false, { 0.02, 0.06 } },
};

/* For when all of those stall, as a pool that shares a script can in a cycle. */
static const struct candidate last_resorts[] = { { COUPLING_LOSSY, true, { -1, 0 } },
						 { COUPLING_NONE, false, { 0, 0 } } };

static const enum approximation approximations[] = { ORDERED_LOCKS, TIMED_BIRTHS, FORCED_GAPS,
						     ONE_WINDOW };

/* After one lost post, a replay no longer follows the trace event for event. */
static const double INEXACT_PENALTY = 0.03;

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
static bool choose_pools(const struct fitter *fitter, bool pools, bool *pooled)
{
	const struct emit_ctx *ctx = fitter->ctx;
	const struct grouping *grouping = &ctx->workload->grouping;
	const struct component *component = &fitter->index->component;
	size_t lasting = 0;
	bool any = false;

	vec_each(id, &component->threads)
		lasting += !grouping->groups.at[grouping->group_of[*id]].transient;
	vec_each(id, &component->threads) {
		uint32_t group_id = grouping->group_of[*id];
		const struct group *group = &grouping->groups.at[group_id];
		bool crowded = !ctx->exact && !group->transient &&
			       lasting * BYTES_PER_TASK > fitter->bytes && group->threads.len > 8;
		bool is_pool = (group->role == ROLE_CONSUMER || group->role == ROLE_STAGE ||
				group->transient) &&
			       group->threads.len > 1;

		/* The threads of one task have one affinity. */
		is_pool &= !ctx->settings.keep_affinity ||
			   has_one_affinity(group, &ctx->workload->trace);
		pooled[group_id] = ctx->what_ifs.threads[group_id] ||
				   (crowded && !component->solo) ||
				   (pools && is_pool && !ctx->exact);
		any |= pooled[group_id];
	}
	return any;
}

static void keep_draft(struct component_plan *act, struct draft draft, size_t bytes)
{
	vec_push(&act->drafts, draft);
	for (struct draft *at = vec_last(&act->drafts);
	     at > act->drafts.at && draft_is_better(at, at - 1, bytes); at--)
		SWAP(at[0], at[-1]);
}

/* Sets *score to the draft's error with its penalty. */
static struct error *try_encoding(struct component_plan *act, const struct fitter *fitter,
				  const struct encoding *encoding, double penalty, double *score)
{
	struct draft draft;
	struct error *error = fitter_fit(fitter, encoding, &draft);

	*score = draft.error += penalty;
	if (error || isinf(draft.error))
		script_deinit(&draft.script);
	else
		keep_draft(act, draft, fitter->bytes);
	return error;
}

static double penalty_of(enum approximation approximation, const struct fitter *fitter)
{
	switch (approximation) {
	case ORDERED_LOCKS:
		return 0.02;
	case TIMED_BIRTHS:
		/* On full CPUs, births that do not wait for their turn pile up at the least delay.
		 */
		return 0.04 + 0.3 * pow(1 - fitter->ctx->machine.costs.idle_share, 4);
	case FORCED_GAPS:
		return 0.01;
	default:
		/* Without segments, one sample loses only the rare lulls and surges. */
		return fitter->segments.len > 1 ? 0.05 : 0.015;
	}
}

/* Takes each approximation in turn, and keeps it if it helps by more than its penalty. */
static struct error *try_approximations(struct component_plan *act, const struct fitter *fitter,
					struct encoding encoding, double penalty)
{
	double best, score;

	TRY(try_encoding(act, fitter, &encoding, penalty, &best));
	for (size_t i = 0; i < ARRAY_SIZE(approximations); i++) {
		struct encoding freer = encoding;
		double extra = penalty_of(approximations[i], fitter);

		if (!(fitter->relevant_approximations & approximations[i]) ||
		    best < penalty + extra)
			continue;
		freer.approximations |= approximations[i];
		TRY(try_encoding(act, fitter, &freer, penalty + extra, &score));
		if (score < best) {
			best = score;
			encoding = freer;
			penalty += extra;
		}
	}
	return NULL;
}

static struct error *try_candidate(struct component_plan *act, const struct fitter *fitter,
				   const struct candidate *candidate)
{
	const struct emit_ctx *ctx = fitter->ctx;
	AUTO_FREE bool *pooled = NEW(bool, ctx->workload->grouping.groups.len);
	bool must_pool = choose_pools(fitter, false, pooled),
	     any = choose_pools(fitter, candidate->pools, pooled);
	struct encoding encoding = {
		.coupling = candidate->coupling,
		.pooled = pooled,
		/* Upstream hangs at the end if two threads wait for one signal. */
		.pools_queue = ctx->settings.dialect == DIALECT_UPSTREAM,
		.shortest_block_ns = shortest_block_ns(),
		.once = ctx->exact,
		.repeat_share = 1
	};
	double penalty = candidate->penalty[ctx->settings.dialect];
	bool coupled = fitter->handoffs && act->component.threads.len > 1;

	if (penalty < 0 || (candidate->pools && !any) || (!coupled && act->drafts.len))
		return NULL;
	/* The same coupling with pools covers this, and a barrier would count every instance. */
	if (must_pool && !candidate->pools && candidate->coupling != COUPLING_NONE)
		return NULL;
	if (candidate->coupling == COUPLING_LOCKSTEP && ctx->exact &&
	    fitter->handoffs > MOST_MEETINGS)
		return NULL;
	if (ctx->exact && candidate->coupling == COUPLING_LOSSY)
		penalty += INEXACT_PENALTY;
	return try_approximations(act, fitter, encoding, penalty);
}

struct error *component_plan_init(struct component_plan *act, const struct emit_ctx *ctx,
				  const struct wakeup_index *index, size_t bytes)
{
	const struct grouping *grouping = &ctx->workload->grouping;
	CLEANUP(fitter_deinit) struct fitter fitter;

	*act = (struct component_plan){ .component = index->component };
	vec_unshare(&act->component.threads);
	fitter_init(&fitter, ctx, index, bytes);
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
		TRY(try_candidate(act, &fitter, &candidates[i]));
	for (size_t i = 0; i < ARRAY_SIZE(last_resorts) && !act->drafts.len; i++)
		TRY(try_candidate(act, &fitter, &last_resorts[i]));
	if (!act->drafts.len)
		return error_new(
			"every encoding of group %s would stall in rt-app; try another span with --from and --to",
			grouping->groups.at[grouping->group_of[act->component.threads.at[0]]].name);
	return NULL;
}

void component_plan_deinit(struct component_plan *act)
{
	vec_free(&act->component.threads);
	vec_each(draft, &act->drafts)
		script_deinit(&draft->script);
	vec_free(&act->drafts);
}
