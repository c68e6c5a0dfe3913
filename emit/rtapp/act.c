// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/act.h"

#include <math.h>

#include "model/adjust.h"
#include "model/spares.h"

enum {
	BYTES_PER_ACTIVATION = 56,
	BYTES_PER_TASK = 250, /* the least that leaves a thread a few activations of its own */
	MOST_ROUNDS = 6,      /* of adding spare posts */
	MOST_ATTEMPTS = 8,    /* at fitting the size */

	DRY_ACTIVATIONS = 20000, /* in one dry run */
	MOST_MEETINGS = 12000,	 /* rt-app's start-up is quadratic in them */
	MOST_GAIN = 16,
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

static const double ORDERED_LOCKS_HANDICAP = 0.02;

/* After one lost post, a replay no longer follows the trace event for event. */
static const double INEXACT_HANDICAP = 0.03;

/* One long scene samples better than several short ones, but loses the changes over time. */
static const double TIMELESS_HANDICAP = 0.05;

struct drafter {
	const struct production *production;
	struct census census;
	span_vec epochs;
	struct profile original;
	size_t bytes;
	size_t most_activations;
	double peer_share, lock_share; /* of the ensemble's activations */
};

size_t activations_in(size_t bytes)
{
	return MAX(bytes / BYTES_PER_ACTIVATION, 1);
}

struct shortfall script_for_rtapp(struct script *copy, const struct script *script,
				  const struct production *production)
{
	struct shortfall total = { 0 };
	double waits = 0;

	script_copy(copy, script);
	vec_each(task, &copy->tasks)
		waits += task->waits_per_s;
	vec_each(task, &copy->tasks) {
		struct sched_params sched =
			dialect_sched(production->settings.dialect,
				      &production->machine.threads[task->thread].sched);
		struct shortfall own = task_deduct_costs(task, &sched, &production->machine.costs);

		total.bursts += own.bursts * ratio(task->waits_per_s, waits);
		total.sleeps += own.sleeps * ratio(task->waits_per_s, waits);
	}
	return total;
}

static size_t bytes_of(const struct script *script, const struct production *production)
{
	CLEANUP(script_deinit) struct script ready;

	script_for_rtapp(&ready, script, production);
	return rtapp_file_size(&ready, &production->workload->grouping, &production->settings) -
	       rtapp_file_size(&(struct script){ 0 }, &production->workload->grouping,
			       &production->settings);
}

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
	const struct ensemble *ensemble = drafter->census.ensemble;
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
		pooled[index] = production->wanted_threads[index] || (crowded && !ensemble->solo) ||
				(pools && is_pool && !production->exact);
		any |= pooled[index];
	}
	return any;
}

/* The script as it is to be played: with the threads that the user wants, and posts to spare. */
static struct error *compose(const struct drafter *drafter, const scene_vec *scenes,
			     const struct encoding *encoding, const double *gain_of,
			     struct script *script)
{
	const struct production *production = drafter->production;
	AUTO_FREE double *gains = NULL;
	struct task *clocked = NULL;
	size_t clocks = 0;

	TRY(compose_script(script, &drafter->census, scenes, encoding));
	gains = NEW(double, script->tasks.len);
	vec_each(task, &script->tasks) {
		gains[task - script->tasks.at] =
			gain_of[ensemble_find(drafter->census.ensemble, task->thread)];
		if (task_has(task, OP_CLOCK)) {
			clocked = task;
			clocks++;
		}
	}
	/* Several clocks have to stay exactly in step with each other. */
	if (clocks == 1 && !production->exact)
		task_steady_clock(clocked);
	script_merge_broadcasts(script);
	script_add_spares(script, gains);
	return NULL;
}

/* Gives more posts to the tasks that fell behind those that wait for none. Tells if any changed. */
static bool update_gains(const struct drafter *drafter, const struct script *script,
			 const struct dry_run *run, double *gain_of)
{
	double pace = 0, pacers = 0;
	bool changed = false;

	for (size_t i = 0; i < script->tasks.len; i++) {
		const struct task *task = &script->tasks.at[i];

		if (!task_has(task, OP_AWAIT)) {
			pace += run->tasks.at[i].progress * task->waits_per_s;
			pacers += task->waits_per_s;
		}
	}
	pace = pacers ? fmin(pace / pacers, 1) : 1;
	for (size_t i = 0; i < script->tasks.len; i++) {
		const struct task *task = &script->tasks.at[i];
		double *gain = &gain_of[ensemble_find(drafter->census.ensemble, task->thread)];
		double lag = pace / fmax(run->tasks.at[i].progress, 0.1),
		       wanted = CLAMP(*gain * pow(CLAMP(lag, 0.7, 1.5), *gain > 1.3 ? 2.5 : 1), 1,
				      MOST_GAIN);

		if (!task->queues && task_has(task, OP_AWAIT) && fabs(wanted / *gain - 1) > 0.03) {
			*gain = wanted;
			changed = true;
		}
	}
	return changed;
}

static void dry_run_of(struct dry_run *run, const struct script *script,
		       const struct production *production)
{
	CLEANUP(script_deinit) struct script ready;
	double waits_per_s = 0;

	script_for_rtapp(&ready, script, production);
	vec_each(task, &script->tasks)
		waits_per_s += task->waits_per_s;
	dry_run_init(run, &ready, &production->machine,
		     (int64_t)fmin(ratio(DRY_ACTIVATIONS * NS_PER_S, waits_per_s),
				   span_length(production->workload->summary.span)));
}

/* Dry-runs the draft, with fewer repeats if it has many. Sets *settled unless gains changed. */
static struct error *rehearse(const struct drafter *drafter, const scene_vec *scenes,
			      struct encoding encoding, double *gain_of, struct draft *draft,
			      bool *settled)
{
	CLEANUP(script_deinit) struct script shorter = { 0 };
	CLEANUP(dry_run_deinit) struct dry_run run = { 0 };
	const struct script *script = &draft->script;
	double waits_per_s = 0, lost_per_s = 0;

	vec_each(task, &script->tasks)
		waits_per_s += task->waits_per_s;
	encoding.repeat_share = ratio(DRY_ACTIVATIONS * NS_PER_S, waits_per_s * script->pass_ns);
	if (scenes->len > 1 && encoding.repeat_share < 1) {
		TRY(compose(drafter, scenes, &encoding, gain_of, &shorter));
		script = &shorter;
	}
	dry_run_of(&run, script, drafter->production);
	for (size_t i = 0; i < script->tasks.len; i++)
		lost_per_s += run.tasks.at[i].early * script->tasks.at[i].waits_per_s;
	draft->unqueued = fmin(ratio(lost_per_s, waits_per_s), 1);
	draft->error =
		run.stalls ? INFINITY : profile_distance(&drafter->original, &run.profile).mean;
	/* Each of these adds an edge that the program did not have. */
	draft->error += ratio(run.held_up, run.profile.bursts.count);
	*settled = !update_gains(drafter, script, &run, gain_of);
	if (getenv("WLDEBUG")) {
		struct distance d = profile_distance(&drafter->original, &run.profile);
		fprintf(stderr,
			"  c%d ord%d tasks %zu scenes %zu bytes %zu stalls %d lost %.2f cut %.2f: %.0f %.0f %.0f %.0f %.0f = %.1f\n",
			encoding.coupling, encoding.ordered_locks, script->tasks.len, scenes->len,
			draft->bytes, run.stalls, draft->unqueued, script->compromises.cut,
			100 * d.by_measure[0], 100 * d.by_measure[1], 100 * d.by_measure[2],
			100 * d.by_measure[3], 100 * d.by_measure[4], 100 * d.mean);
	}
	return NULL;
}

/* Fitting comes before anything; among drafts that do not fit, the smaller is better. */
static bool is_better(const struct draft *a, const struct draft *b, size_t bytes)
{
	if (isinf(a->error) || isinf(b->error))
		return a->error < b->error;
	return a->bytes > bytes || b->bytes > bytes ? a->bytes < b->bytes : a->error < b->error;
}

/* Composes the draft from as many activations as fit, starting from a guess that it updates. */
static struct error *fill(const struct drafter *drafter, const struct encoding *encoding,
			  const double *gain_of, size_t *activations, scene_vec *scenes,
			  struct draft *draft)
{
	size_t most = MIN(drafter->census.wakeups.len, drafter->most_activations);

	for (int attempt = 0;; attempt++) {
		double room;

		choose_scenes(&drafter->census, encoding->one_scene ? NULL : &drafter->epochs,
			      *activations, scenes);
		TRY(compose(drafter, scenes, encoding, gain_of, &draft->script));
		if (drafter->production->exact)
			return NULL;
		draft->bytes = bytes_of(&draft->script, drafter->production);
		room = ratio(drafter->bytes, draft->bytes);
		if (room >= 1 ? room < 1.15 || *activations >= most || attempt >= 2
			      : *activations == 1 || attempt == MOST_ATTEMPTS)
			return NULL;
		*activations =
			CLAMP((size_t)(MIN(*activations, most) *
				       fmin(room * pow(0.96, 1 + attempt * attempt / 2.0), 8)),
			      1, MAX(most, 1));
		scenes_deinit(scenes);
		script_deinit(&draft->script);
	}
}

/* Adds spare posts until the dry run is content, and keeps the best draft on the way. */
static struct error *fit(const struct drafter *drafter, const struct encoding *encoding,
			 struct draft *best)
{
	size_t members = drafter->census.ensemble->threads.len;
	size_t activations = MIN(activations_in(drafter->bytes), drafter->most_activations);
	AUTO_FREE double *gain_of = NEW(double, members);
	bool settled = false;

	*best = (struct draft){ .error = INFINITY };
	for (size_t i = 0; i < members; i++)
		gain_of[i] = 1;
	for (int round = 0; round < MOST_ROUNDS && !settled; round++) {
		CLEANUP(scenes_deinit) scene_vec scenes = { 0 };
		struct draft draft = { .coupling = encoding->coupling };
		struct error *error =
			fill(drafter, encoding, gain_of, &activations, &scenes, &draft)
				?: rehearse(drafter, &scenes, *encoding, gain_of, &draft, &settled);

		draft.scenes = scenes.len;
		if (!error && is_better(&draft, best, drafter->bytes))
			SWAP(*best, draft);
		script_deinit(&draft.script);
		TRY(error);
	}
	return NULL;
}

/* A lone periodic thread needs few activations if its bursts are much alike. */
static size_t activations_needed(const struct drafter *drafter)
{
	const struct histogram *bursts = &drafter->original.bursts;
	double spread =
		ratio(histogram_quantile_by_sum(bursts, 0.95), histogram_quantile(bursts, 0.05));

	if (!drafter->census.ensemble->solo || drafter->production->exact)
		return SIZE_MAX;
	return (size_t)CLAMP(20 * spread * spread, 20, 1e6);
}

static void drafter_init(struct drafter *drafter, const struct production *production,
			 const struct ensemble *ensemble, size_t bytes)
{
	*drafter = (struct drafter){ .production = production, .bytes = bytes };
	census_init(&drafter->census, production->timeline, ensemble);
	census_profile(&drafter->census, &drafter->original);
	drafter->most_activations = activations_needed(drafter);
	find_epochs(&drafter->census, activations_in(bytes), &drafter->epochs);
	vec_each(id, &ensemble->threads) {
		const struct thread_summary *thread =
			&production->workload->summary.threads.at[*id];

		drafter->peer_share +=
			ratio(thread->by_cause[CAUSE_PEER] + thread->by_cause[CAUSE_BIRTH],
			      ensemble->activations);
		drafter->lock_share += ratio(thread->lock_waits, ensemble->activations);
	}
}

static void drafter_deinit(struct drafter *drafter)
{
	census_deinit(&drafter->census);
	profile_deinit(&drafter->original);
	vec_free(&drafter->epochs);
}

static void keep_draft(struct act *act, struct draft draft, size_t bytes)
{
	vec_push(&act->drafts, draft);
	for (struct draft *at = vec_last(&act->drafts);
	     at > act->drafts.at && is_better(at, at - 1, bytes); at--)
		SWAP(at[0], at[-1]);
}

static struct error *try_encoding(struct act *act, const struct drafter *drafter,
				  struct encoding encoding, double handicap)
{
	for (;; encoding.one_scene = true,
		handicap += drafter->epochs.len > 1 ? TIMELESS_HANDICAP : 0) {
		struct draft draft;
		if (getenv("WLDEBUG"))
			fprintf(stderr, "ensemble of %zu, %zu epochs, pools %d\n",
				act->ensemble.threads.len, drafter->epochs.len, encoding.one_scene);
		struct error *error = fit(drafter, &encoding, &draft);
		bool good_enough = draft.error < TIMELESS_HANDICAP;

		draft.error += handicap;
		if (error || isinf(draft.error))
			script_deinit(&draft.script);
		else
			keep_draft(act, draft, drafter->bytes);
		if (error || good_enough || draft.scenes == 1 || encoding.one_scene)
			return error;
	}
}

static struct error *try_candidate(struct act *act, const struct drafter *drafter,
				   const struct candidate *candidate)
{
	const struct production *production = drafter->production;
	AUTO_FREE bool *pooled = NEW(bool, production->workload->grouping.groups.len);
	bool must_pool = choose_pools(drafter, false, pooled),
	     any = choose_pools(drafter, candidate->pools, pooled);
	struct encoding encoding = { .coupling = candidate->coupling,
				     .pooled = pooled,
				     .once = production->exact,
				     .repeat_share = 1 };
	double handicap = candidate->handicap[production->settings.dialect];
	bool coupled = drafter->peer_share > 0 && act->ensemble.threads.len > 1;

	if (handicap < 0 || (candidate->pools && !any) || (!coupled && act->drafts.len))
		return NULL;
	/* A barrier counts every instance, and upstream hangs at the end if two wait on one signal.
	 */
	if (must_pool && !candidate->pools)
		return NULL;
	if (candidate->coupling == COUPLING_LOCKSTEP && production->exact &&
	    drafter->peer_share * act->ensemble.activations > MOST_MEETINGS)
		return NULL;
	if (production->exact && candidate->coupling == COUPLING_LOSSY)
		handicap += INEXACT_HANDICAP;
	TRY(try_encoding(act, drafter, encoding, handicap));
	encoding.ordered_locks = true;
	return drafter->lock_share > 0.02
		       ? try_encoding(act, drafter, encoding, handicap + ORDERED_LOCKS_HANDICAP)
		       : NULL;
}

struct error *act_draft(struct act *act, const struct production *production, size_t bytes)
{
	const struct grouping *grouping = &production->workload->grouping;
	CLEANUP(drafter_deinit) struct drafter drafter;

	drafter_init(&drafter, production, &act->ensemble, bytes);
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
		TRY(try_candidate(act, &drafter, &candidates[i]));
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
