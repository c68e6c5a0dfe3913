// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/tune.h"

#include <math.h>

#include "model/metrics/comparison.h"

enum {
	MOST_ALTERNATIVES = 2,
	MOST_CORRECTIONS = 3,
	SHORTEST_TRIAL_S = 2,
	LONGEST_TRIAL_S = 10,
	ENOUGH_BURSTS = 30
};

/* Trials differ by about this much for no reason, so no smaller gain is believed. */
static const double NOISE = 0.02;

struct tuner {
	struct plan *plan;
	const struct tester *tester;
	struct file_settings settings;
	struct observation original, replay;
	int64_t deadline_ns, trial_ns;
	int trials;
	double error; /* of `replay` */
};

static void tuner_deinit(struct tuner *tuner)
{
	observation_deinit(&tuner->original);
	observation_deinit(&tuner->replay);
}

static bool has_time(const struct tuner *tuner)
{
	return monotonic_ns() + tuner->trial_ns * 5 / 4 < tuner->deadline_ns;
}

static struct error *run_trial(struct tuner *tuner)
{
	CLEANUP(script_deinit) struct script script;
	int64_t start_ns = monotonic_ns();

	notify(tuner->tester->notifier, NOTICE_PROGRESS, "tuning: replay %d, for %d s",
	       ++tuner->trials, tuner->settings.duration_s);
	plan_assemble_as_traced(tuner->plan, tuner->settings.duration_s, &script);
	observation_deinit(&tuner->replay);
	TRY(try_script(tuner->tester, &script, &tuner->settings, &tuner->replay));
	tuner->error = profile_distance(&tuner->original.profile, &tuner->replay.profile).mean;
	tuner->trial_ns = monotonic_ns() - start_ns;
	return NULL;
}

/* Tries the runners-up of the act that matters most, since the dry run may have misjudged them. */
static struct error *choose_draft(struct tuner *tuner)
{
	struct component_plan *act = tuner->plan->plans.at;

	vec_each(other, &tuner->plan->plans)
		act = other->component.activations > act->component.activations ? other : act;
	for (size_t i = 1; act && i < MIN(act->drafts.len, 1 + MOST_ALTERNATIVES) &&
			   tuner->error > 4 * NOISE && has_time(tuner);
	     i++) {
		CLEANUP(observation_deinit) struct observation before = tuner->replay;
		double error_before = tuner->error;

		tuner->replay = (struct observation){ 0 };
		SWAP(act->drafts.at[0], act->drafts.at[i]);
		TRY(run_trial(tuner));
		if (tuner->error > error_before - NOISE || !plan_fits(tuner->plan)) {
			SWAP(act->drafts.at[0], act->drafts.at[i]);
			SWAP(tuner->replay, before);
			tuner->error = error_before;
		}
	}
	return NULL;
}

/* Applies `weight` to as much of a factor as could be noise. */
static double damped(double factor, double weight)
{
	return CLAMP(factor, 0.01, 100) * pow(CLAMP(factor, 0.6, 1.6), weight - 1);
}

/*
 * Short bursts show the error in rt-app's cost, the mean shows the error in its speed, and what
 * is left of the cycle shows the error in the waits. Each is made good by `weight`.
 */
static void correct_group(struct correction *correction, const struct comparison *comparison,
			  const struct pairing *pairing, double weight)
{
	double short_ns[2], mean_ns[2], cycle_ns[2], shift_ns;

	for (int side = 0; side < 2; side++) {
		const struct group_outcome *group = pairing->sides[side];

		if (!group || group->bursts.count < ENOUGH_BURSTS)
			return;
		short_ns[side] = histogram_quantile(&group->bursts, 0.25);
		mean_ns[side] = group->bursts.sum / group->bursts.count;
		cycle_ns[side] =
			ratio((double)group->threads * span_length(comparison->sides[side]->span),
			      group->bursts.count);
	}
	shift_ns = short_ns[0] < 50 * NS_PER_US ? CLAMP(short_ns[0] - short_ns[1], -10e3, 10e3) : 0;
	correction->extra_work_ns += weight * shift_ns;
	correction->work *= damped(ratio(mean_ns[0] - shift_ns, mean_ns[1]), weight);
	correction->sleep *= damped(
		CLAMP(ratio(cycle_ns[0] - mean_ns[0], cycle_ns[1] - mean_ns[1]), 0.5, 2), weight);
}

static void correct(struct tuner *tuner, double weight)
{
	CLEANUP(comparison_deinit) struct comparison comparison;

	comparison_init(&comparison, &tuner->original, &tuner->replay);
	for (size_t group = 0; group < tuner->original.groups.len; group++)
		correct_group(&tuner->plan->corrections[group], &comparison,
			      &comparison.pairings.at[group], weight);
}

/* Falling weights average the trials' noise out. A step that does harm is taken back. */
static struct error *converge(struct tuner *tuner)
{
	size_t groups = tuner->original.groups.len, size = groups * sizeof(struct correction);
	AUTO_FREE struct correction *before = NEW(struct correction, groups);

	for (int round = 0; round < MOST_CORRECTIONS && tuner->error > NOISE && has_time(tuner);
	     round++) {
		double error_before = tuner->error;

		memcpy(before, tuner->plan->corrections, size);
		correct(tuner, 1 / (1.5 + round));
		TRY(run_trial(tuner));
		if (tuner->error > error_before + NOISE || !plan_fits(tuner->plan)) {
			memcpy(tuner->plan->corrections, before, size);
			tuner->error = error_before;
			break;
		}
	}
	return NULL;
}

/* A trial that is shorter than one pass plays only the start of the trace, and is held to that. */
static void observe_original(struct tuner *tuner, struct workload *workload)
{
	struct span span = workload->summary.span;
	int64_t pass_ns = 0;

	vec_each(act, &tuner->plan->plans)
		pass_ns = MAX(pass_ns, act->drafts.at[0].script.pass_ns);
	tuner->settings.duration_s =
		MIN(CLAMP(whole_seconds(pass_ns), SHORTEST_TRIAL_S, LONGEST_TRIAL_S),
		    whole_seconds(span_length(span)));
	tuner->trial_ns = tuner->settings.duration_s * NS_PER_S;
	if (pass_ns > LONGEST_TRIAL_S * NS_PER_S)
		span.to_ns = span.from_ns + tuner->trial_ns;
	observe_workload(&tuner->original, workload, span);
}

struct error *tune_plan(struct plan *plan, struct workload *workload, const struct tester *tester,
			int64_t deadline_ns)
{
	CLEANUP(tuner_deinit)
	struct tuner tuner = { .plan = plan,
			       .tester = tester,
			       .settings = plan->options->settings,
			       .deadline_ns = deadline_ns };
	double first_error;

	/* The trials' threads are told apart by their names. */
	tuner.settings.anonymize = false;
	observe_original(&tuner, workload);
	if (!tuner.settings.calibration.ns_per_loop)
		return error_new(
			"--tune needs a fixed amount of work; give --calibration a number, or leave it out");
	TRY(run_trial(&tuner));
	first_error = tuner.error;
	TRY(choose_draft(&tuner));
	TRY(converge(&tuner));
	notify(tester->notifier, NOTICE_NOTE,
	       "tuned in %d replay%s: the error went from %.1f%% to %.1f%%", tuner.trials,
	       tuner.trials == 1 ? "" : "s", 100 * first_error, 100 * tuner.error);
	return NULL;
}
