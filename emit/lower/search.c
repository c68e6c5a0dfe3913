// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/search.h"

#include <math.h>

struct search {
	const struct lowering *lowering;
	const struct component *component;
	struct candidate *best;
	bool can_pool, must_pool;
};

static const struct encoding encodings[] = {
	{ .coupling = COUPLING_QUEUE, .pools = true },
	{ .coupling = COUPLING_QUEUE },
	{ .coupling = COUPLING_SIGNAL, .pools = true },
	{ .coupling = COUPLING_SIGNAL },
	{ .coupling = COUPLING_BARRIER },
};

/* For when all of those stall, as a pool that shares a script can in a cycle. */
static const struct encoding last_resorts[] = { { .coupling = COUPLING_SIGNAL, .pools = true },
						{ .coupling = COUPLING_NONE } };

static const enum approximation approximations[] = { ORDERED_LOCKS, TIMED_BIRTHS, FORCED_GAPS };

static bool is_possible(const struct search *search, struct encoding encoding)
{
	const struct dialect *dialect = search->lowering->settings->dialect;

	/* The same coupling with pools covers this, and a barrier would count every instance. */
	if (encoding.pools ? !search->can_pool : search->must_pool)
		return false;
	if (dialect->has_mechanisms)
		return encoding.coupling == COUPLING_QUEUE;
	switch (encoding.coupling) {
	case COUPLING_QUEUE:
		return dialect->has_queues;
	case COUPLING_SIGNAL:
		return !(encoding.pools && dialect->lacks_shared_signals);
	default:
		return !dialect->is_simulator && search->component->handoffs <= MOST_BARRIERS;
	}
}

/* For what the simulation does not see: how an encoding bears a change of scheduler. */
static double penalty_of(const struct search *search, struct encoding encoding)
{
	const struct lowering *lowering = search->lowering;
	double penalty = encoding.pools ? 0 : UNPOOLED_PENALTY;

	if (lowering->settings->dialect->has_queues && encoding.coupling != COUPLING_QUEUE)
		penalty += UNQUEUED_PENALTY;
	if (search->component->plays_once && encoding.coupling == COUPLING_SIGNAL)
		penalty += INEXACT_PENALTY;
	if (encoding.approximations & ORDERED_LOCKS)
		penalty += ORDERED_LOCKS_PENALTY;
	if (encoding.approximations & TIMED_BIRTHS)
		penalty += TIMED_BIRTHS_PENALTY +
			   FULL_BIRTHS_PENALTY * pow(1 - lowering->program->host.idle_share, 4);
	if (encoding.approximations & FORCED_GAPS)
		penalty += FORCED_GAPS_PENALTY;
	return penalty;
}

/* Sets *score to the error with the penalty, or to infinity if it could not be below `to_beat`. */
static struct error *try_encoding(struct search *search, struct encoding encoding, double to_beat,
				  double *score)
{
	CLEANUP(candidate_deinit) struct candidate candidate = { 0 };

	*score = INFINITY;
	if (penalty_of(search, encoding) >= to_beat)
		return NULL;
	TRY(candidate_init(&candidate, search->lowering, search->component, encoding));
	*score = candidate.error += penalty_of(search, encoding);
	if (candidate.error < search->best->error)
		SWAP(*search->best, candidate);
	return NULL;
}

/* Takes each approximation in turn, and keeps it if it helps by more than its penalty. */
static struct error *try_with_approximations(struct search *search, struct encoding encoding)
{
	double best, score;

	TRY(try_encoding(search, encoding, search->best->error, &best));
	for (size_t i = 0; i < ARRAY_SIZE(approximations); i++) {
		struct encoding looser = encoding;

		if (approximation_reach(search->component, approximations[i]) <=
			    APPROXIMATION_SHARE ||
		    (approximations[i] == TIMED_BIRTHS &&
		     search->lowering->settings->dialect->has_mechanisms))
			continue;
		looser.approximations |= approximations[i];
		TRY(try_encoding(search, looser, search->best->error, &score));
		if (score < best) {
			best = score;
			encoding = looser;
		}
	}
	return NULL;
}

/* A player with queues gives each pool one, where it has no shared signal. */
static bool can_signal_pools(const struct dialect *dialect)
{
	return !dialect->has_mechanisms && (dialect->has_queues || !dialect->lacks_shared_signals);
}

struct error *find_best_candidate(struct candidate *best, const struct lowering *lowering,
				  const struct component *component)
{
	AUTO_FREE bool *pooled = NEW(bool, lowering->program->groups.len);
	const struct dialect *dialect = lowering->settings->dialect;
	struct search search = { .lowering = lowering,
				 .component = component,
				 .best = best,
				 .can_pool = choose_pools(lowering, component, true, pooled),
				 .must_pool = choose_pools(lowering, component, false, pooled) };

	*best = (struct candidate){ .error = INFINITY };
	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++) {
		/* Without hand-offs, the couplings do not differ. */
		if (is_possible(&search, encodings[i]) &&
		    (component->handoffs || isinf(best->error)))
			TRY(try_with_approximations(&search, encodings[i]));
	}
	for (size_t i = 0; i < ARRAY_SIZE(last_resorts) && isinf(best->error); i++) {
		if (!last_resorts[i].pools || can_signal_pools(dialect))
			TRY(try_with_approximations(&search, last_resorts[i]));
	}
	if (isinf(best->error))
		return error_coded(ERROR_SPAN_UNUSABLE, "every encoding of group %s would stall",
				   lowering->program->groups.at[component->tasks.at[0].group].name);
	return NULL;
}
