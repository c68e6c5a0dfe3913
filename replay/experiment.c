// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/experiment.h"

#include <math.h>

#include "core/text.h"
#include "replay/verdict.h"

/* Of the search for the highest load. */
#define LEAST_LOAD (1.0 / 64)
#define MOST_LOAD 1000.0
#define LOAD_PRECISION 1.03
#define MOST_UNSERVED_SHARE 0.01

/* Leaves `probe` with the round if it keeps the p99, and otherwise empty. */
static struct error *try_load(struct rounds *rounds, struct setting setting, double load,
			      int64_t max_p99_ns, struct setting_result *probe)
{
	struct error *error;

	setting.load = load;
	*probe = (struct setting_result){ 0 };
	error = round_play(rounds, &setting, probe);
	if (error && !round_was_overloaded(error))
		return error;
	if (error || probe->rounds.at->latency_ns[LATENCY_P99] > (double)max_p99_ns ||
	    score_lost_share(probe->rounds.at) > MOST_UNSERVED_SHARE)
		setting_result_deinit(probe);
	error_free(error);
	return NULL;
}

/* Steps away from the last round's answer until the limit lies between two loads, then bisects. */
static struct error *find_capacity(struct rounds *rounds, const struct setting *setting,
				   int64_t max_p99_ns, struct setting_result *result)
{
	CLEANUP(setting_result_deinit) struct setting_result best = { 0 };
	double load = result->rounds.len ? vec_last(&result->rounds)->load : setting->load ?: 1;
	double step = result->rounds.len ? pow(LOAD_PRECISION, 2) : 2, kept = 0, missed = 0;

	while (!kept || !missed || missed > kept * LOAD_PRECISION) {
		CLEANUP(setting_result_deinit) struct setting_result probe = { 0 };

		TRY(try_load(rounds, *setting, load, max_p99_ns, &probe));
		*(probe.rounds.len ? &kept : &missed) = load;
		if (probe.rounds.len)
			SWAP(best, probe);
		if (kept >= MOST_LOAD || (missed && missed <= LEAST_LOAD))
			return error_coded(ERROR_OVERLOADED,
					   "%s load from %g to %g keeps p99 within %s",
					   kept ? "every" : "no", kept ? 1 : LEAST_LOAD, kept ?: 1,
					   text_duration((double)max_p99_ns).text);
		load = kept && missed
			       ? sqrt(kept * missed)
			       : CLAMP(kept ? load * step : load / step, LEAST_LOAD, MOST_LOAD);
		step = MIN(step * step, 2);
	}
	vec_each(group, &best.groups) {
		for (enum usage_kind kind = 0; kind < USAGE_COUNT; kind++)
			group->amounts[kind] *= best.rounds.at->throughput;
	}
	SWAP(result->scheduler, best.scheduler);
	SWAP(result->kernel, best.kernel);
	result->cpus = best.cpus;
	setting_result_add(result, best.rounds.at, &best.groups);
	return NULL;
}

static struct error *play_setting(const struct experiment *experiment, struct rounds *rounds,
				  size_t index, struct setting_result *result)
{
	const struct setting *setting = &experiment->settings.at[index];
	AUTO_FREE char *activity = must_printf("round %zu of %u: %.40s", result->rounds.len + 1,
					       experiment->rounds, setting->name);

	rounds->activity = activity;
	return experiment->max_p99_ns
		       ? find_capacity(rounds, setting, experiment->max_p99_ns, result)
		       : round_play(rounds, setting, result);
}

static struct error *play_rounds(const struct experiment *experiment, struct rounds *rounds,
				 struct result *result)
{
	double round_ns = (double)(experiment->play.warm_up_ns + experiment->play.duration_ns);
	size_t count = experiment->settings.len, left = experiment->rounds * count;
	AUTO_VEC index_vec order = { 0 };
	struct error *first = NULL;

	for (size_t i = 0; i < count; i++)
		vec_push(&order, i);
	for (; left; left--) {
		struct setting_result *setting;
		struct error *error;
		bool is_fatal;

		if (left % count == 0)
			round_shuffle(&order);
		setting = &result->settings.at[order.at[left % count]];
		rounds->later_ns = (int64_t)MIN((double)(left - 1) * round_ns, 1e18);
		error = setting->failure
				? NULL
				: play_setting(experiment, rounds, order.at[left % count], setting);
		if (!error)
			continue;
		is_fatal = !round_was_overloaded(error) || error->code == ERROR_PROGRAM_HUNG;
		setting_result_fail(setting, error->message, round_was_overloaded(error));
		if (is_fatal || (!first && !(setting->load && count > 1)))
			SWAP(first, error);
		error_free(error);
		if (is_fatal)
			break;
	}
	vec_each(setting, &result->settings) {
		if (!setting->failure && setting->rounds.len < experiment->rounds)
			setting_result_fail(setting, "its other rounds were not played", false);
	}
	return first;
}

struct error *experiment_run(const struct experiment *experiment, struct result *result)
{
	CLEANUP(rounds_deinit) struct rounds rounds = { 0 };
	const struct app *app = &rounds.player.app;
	struct error *error;

	TRY(player_init(&rounds.player, &experiment->play, result));
	if (experiment->max_p99_ns && !(result->open_loop && result->has_metric[METRIC_P99]))
		return error_coded(ERROR_NOT_OPEN_LOOP,
				   "%s is no open loop with a latency, so it has no highest load",
				   result->file);
	result->max_p99_ns = (double)experiment->max_p99_ns;
	vec_each(setting, &experiment->settings)
		TRY(player_check(&rounds.player, setting));
	vec_each(setting, &experiment->settings)
		vec_push(&result->settings, { .name = must_strdup(setting->name),
					      .series = must_strdup(setting->series_name),
					      .load = experiment->max_p99_ns ? 0 : setting->load });
	result_choose_baselines(result);
	error = play_rounds(experiment, &rounds, result);
	notify(experiment->play.notifier, NOTICE_PROGRESS, "%s", "");
	result_summarise(result);
	if (!error && !result_has_scores(result))
		return error_new("%s", result->settings.at->failure);
	if (!error && app->assumes_marks)
		notify(experiment->play.notifier, NOTICE_NOTE,
		       "%s marks no unit of work, so each %s counts as one", app->name,
		       app->open_loop ? "timer event" : "burst of CPU work");
	return error;
}
