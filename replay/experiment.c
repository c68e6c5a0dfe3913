// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/experiment.h"

#include <inttypes.h>
#include <math.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "core/file.h"
#include "core/machine.h"
#include "replay/foreign_load.h"
#include "replay/player.h"
#include "replay/reproducer.h"
#include "replay/score.h"

/* Played after the scored span, so that what ended within it is in the logs. */
#define TAIL_NS (20 * NS_PER_MS)
#define COMMAND_POLL_NS (200 * NS_PER_MS)
/* A sched_ext scheduler needs a moment after SIGTERM to detach. */
#define COMMAND_PATIENCE_NS (3 * NS_PER_S)

struct runner {
	const struct experiment *experiment;
	const struct app *app;	      /* NULL for a C file */
	const struct log_plan *plans; /* for each setting */
	const struct reproducer *reproducer;
	struct result *result;
	uint64_t played;
	bool warned_of_kill;
	uint64_t disturbed;	      /* rounds */
	struct foreign_load heaviest; /* in one of those */
};

static int64_t round_ns(const struct experiment *experiment)
{
	return experiment->warm_up_ns + experiment->duration_ns + TAIL_NS;
}

static struct error *start_command(const struct experiment *experiment, const char *command,
				   struct process *process)
{
	notify(experiment->notifier, NOTICE_PROGRESS, "%s", "");
	return process_start(process,
			     &(struct process_options){
				     .argv = (char *[]){ "/bin/sh", "-c", (char *)command, NULL },
				     .output_fd = experiment->command_output_fd,
				     .own_group = true });
}

/* Gives up once there have been more than `stops_ignored` requests to stop. */
static struct error *run_command(const struct experiment *experiment, const char *command,
				 int stops_ignored, struct process *process)
{
	AUTO_FREE char *ending = NULL;

	if (!command)
		return NULL;
	TRY(start_command(experiment, command, process));
	while (!process_wait(process, COMMAND_POLL_NS)) {
		if (*experiment->stop > stops_ignored)
			return error_new("interrupted");
		if (process_wants_terminal(process))
			return error_new("'%s' wants the terminal, which it cannot have", command);
	}
	ending = process_describe_end(process);
	return process->status ? error_new("'%s' %s", command, ending) : NULL;
}

static struct error *check_beside(const char *command, struct process *beside)
{
	AUTO_FREE char *ending = NULL;

	if (command && process_wants_terminal(beside))
		return error_new("'%s' wants the terminal, which it cannot have", command);
	if (!command || process_is_alive(beside))
		return NULL;
	ending = process_describe_end(beside);
	return error_new("'%s' was to run beside the replay, but %s before that ended", command,
			 ending);
}

static struct error *play_in_rtapp(struct runner *runner, size_t index,
				   const struct supervision *supervision, struct score *score)
{
	const struct experiment *experiment = runner->experiment;
	struct plan_file file = { &runner->plans[index], &experiment->settings.at[index],
				  runner->result->ns_per_loop, round_ns(experiment) };
	CLEANUP(logs_deinit) struct logs logs = { 0 };

	TRY(player_play(experiment->program, &file, supervision, &logs));
	TRY(score_logs(score, file.plan, &logs, experiment->warm_up_ns, experiment->duration_ns));
	if (logs.killed && !runner->warned_of_kill)
		notify(experiment->notifier, NOTICE_WARNING,
		       "rt-app got no CPU to end on under '%s' and was killed, so the last units of a starved thread may be missing",
		       file.setting->name);
	runner->warned_of_kill |= logs.killed;
	return NULL;
}

static struct error *play_and_score(struct runner *runner, size_t index, struct process *beside)
{
	const struct experiment *experiment = runner->experiment;
	const struct setting *setting = &experiment->settings.at[index];
	struct setting_result *result = &runner->result->settings.at[index];
	uint64_t later_plays =
		(uint64_t)experiment->rounds * experiment->settings.len - ++runner->played;
	AUTO_FREE char *activity = must_printf("round %zu of %u: %.40s", result->rounds.len + 1,
					       experiment->rounds, setting->name);
	struct supervision supervision = {
		experiment->warm_up_ns, experiment->stop, experiment->notifier, activity,
		(int64_t)MIN((double)later_plays * round_ns(experiment), 1e18)
	};
	struct score score;

	TRY(runner->app ? play_in_rtapp(runner, index, &supervision, &score)
			: reproducer_play(runner->reproducer, setting, &supervision,
					  experiment->duration_ns, &score));
	TRY(check_beside(setting->beside, beside));
	if (!result->scheduler)
		result->scheduler = sched_ext_scheduler() ?: must_strdup("built-in");
	vec_push(&result->rounds, score);
	return NULL;
}

static void note_foreign_load(struct runner *runner, const struct cpu_reading *first)
{
	struct cpu_reading last = cpu_reading_now();
	struct foreign_load load = foreign_load_between(first, &last);

	/* Nothing waits for such processes, so their time would pass for another's. */
	if (!foreign_load_disturbs(&load) ||
	    (runner->reproducer && runner->reproducer->starts_processes))
		return;
	runner->disturbed++;
	if (load.tasks + load.stolen > runner->heaviest.tasks + runner->heaviest.stolen)
		runner->heaviest = load;
}

/* The `after` command runs whatever has failed, since `before` may have changed the machine. */
static struct error *play_round(struct runner *runner, size_t index)
{
	const struct experiment *experiment = runner->experiment;
	const struct setting *setting = &experiment->settings.at[index];
	struct process before = { 0 }, beside = { 0 }, after = { 0 };
	AUTO_VEC index_vec inherited = { 0 };
	struct cpu_reading first = cpu_reading_now();
	struct error *error, *after_error;

	if (*experiment->stop)
		return error_new("interrupted");
	process_list_children(&inherited);
	error = run_command(experiment, setting->before, 0, &before);
	if (!before.ended)
		process_end(&before, COMMAND_PATIENCE_NS);
	if (!error && setting->beside)
		error = start_command(experiment, setting->beside, &beside);
	error = error ?: play_and_score(runner, index, &beside);
	process_end(&beside, COMMAND_PATIENCE_NS);
	after_error = run_command(experiment, setting->after, MAX(*experiment->stop, 1), &after);
	process_end(&after, COMMAND_PATIENCE_NS);
	process_end(&before, COMMAND_PATIENCE_NS);
	process_end_orphans(&inherited, COMMAND_PATIENCE_NS);
	note_foreign_load(runner, &first);
	if (error && after_error) {
		notify(experiment->notifier, NOTICE_WARNING, "%s", after_error->message);
		error_free(after_error);
	}
	return error ?: after_error;
}

/* A new order in each round keeps the machine's drift from favouring one setting. */
static struct error *play_rounds(struct runner *runner)
{
	size_t count = runner->experiment->settings.len;
	AUTO_FREE size_t *order = NEW(size_t, count);
	int64_t seed = monotonic_ns();
	unsigned short random[3] = { seed >> 32, seed >> 16, seed };

	for (uint32_t round = 0; round < runner->experiment->rounds; round++) {
		for (size_t i = 0; i < count; i++) {
			size_t other = (size_t)(erand48(random) * (i + 1));

			order[i] = order[other];
			order[other] = i;
		}
		for (size_t i = 0; i < count; i++)
			TRY(play_round(runner, order[i]));
	}
	if (runner->disturbed)
		notify(runner->experiment->notifier, NOTICE_WARNING,
		       "the machine was busy in %" PRIu64 " of %" PRIu64
		       " rounds: at worst other tasks took %.2f of its %u CPUs and a hypervisor %.2f, so the scores may not repeat",
		       runner->disturbed, runner->played, runner->heaviest.tasks,
		       runner->heaviest.cpus, runner->heaviest.stolen);
	return NULL;
}

/* FNV-1a. */
static char *checksum_of(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return must_printf("%016" PRIx64, hash);
}

static void describe_experiment(struct result *result, const struct experiment *experiment)
{
	struct utsname system = { 0 };

	uname(&system);
	result->file = must_strdup(experiment->file->name);
	result->duration_ns = experiment->duration_ns;
	result->warm_up_ns = experiment->warm_up_ns;
	vec_each(setting, &experiment->settings) {
		vec_push(&result->settings,
			 (struct setting_result){ .name = must_strdup(setting->name),
						  .kernel = must_strdup(system.release),
						  .load = setting->load,
						  .series = must_strdup(setting->series_name) });
	}
	result_choose_baselines(result);
}

/* The file may name the biggest CPU of another machine. */
static uint32_t calibration_cpu(const struct app *app)
{
	AUTO_VEC index_vec biggest = biggest_usable_cpus();

	if (app->calibration_cpu < sysconf(_SC_NPROCESSORS_CONF))
		return app->calibration_cpu;
	return biggest.len ? biggest.at[0] : (uint32_t)sched_getcpu();
}

static struct error *prepare(struct runner *runner, struct log_plan *plans)
{
	const struct experiment *experiment = runner->experiment;
	const struct app *app = runner->app;
	struct supervision supervision = { .stop = experiment->stop,
					   .notifier = experiment->notifier,
					   .activity = "calibrating" };

	vec_each(setting, &experiment->settings) {
		if (setting->load && !app_is_paced(app))
			return error_coded(ERROR_NO_ARRIVALS,
					   "%s has no timers or sleeps, so its load cannot change",
					   app->name);
		TRY(log_plan_init(plans++, app, setting->load ?: 1, round_ns(experiment)));
	}
	if (app->ns_per_loop)
		return NULL;
	return player_calibrate(experiment->program, calibration_cpu(app), &supervision,
				&runner->result->ns_per_loop);
}

static struct error *run_in_rtapp(const struct experiment *experiment, struct result *result)
{
	AUTO_FREE struct log_plan *plans = NEW(struct log_plan, experiment->settings.len);
	CLEANUP(app_deinit) struct app app = { 0 };
	struct runner runner = { experiment, &app, plans, .result = result };
	struct error *error;

	TRY(app_file_interpret(experiment->file, &app));
	app_file_warn(experiment->file, &app, experiment->notifier);
	*result = (struct result){ .unit = must_strdup(app.unit),
				   .checksum = checksum_of(json_compact(app.root)),
				   .open_loop = app.open_loop,
				   .has_latency = app.has_latency,
				   .periodic = app.periodic,
				   .traced_per_s = app.traced_per_s,
				   .ns_per_loop = app.ns_per_loop };
	describe_experiment(result, experiment);
	error = prepare(&runner, plans) ?: play_rounds(&runner);
	notify(experiment->notifier, NOTICE_PROGRESS, "%s", "");
	for (size_t i = 0; i < experiment->settings.len; i++)
		log_plan_deinit(&plans[i]);
	TRY(error);
	if (app.assumes_marks)
		notify(experiment->notifier, NOTICE_NOTE,
		       "%s marks no unit of work, so each %s counts as one", app.name,
		       app.open_loop ? "timer event" : "burst of CPU work");
	result_summarise(result);
	return NULL;
}

static struct error *run_c(const struct experiment *experiment, struct result *result)
{
	const char *source = experiment->file->text;
	CLEANUP(reproducer_deinit) struct reproducer reproducer = { 0 };
	struct runner runner = { experiment, .reproducer = &reproducer, .result = result };
	struct error *error;

	TRY(reproducer_build(&reproducer, source, experiment->file->name, experiment->notifier));
	vec_each(setting, &experiment->settings) {
		if (setting->load && !reproducer.open_loop)
			return error_coded(ERROR_NO_ARRIVALS,
					   "%s is no open loop, so its load cannot change",
					   reproducer.name);
	}
	*result = (struct result){ .unit = must_strdup(reproducer.unit),
				   .checksum = checksum_of(source),
				   .open_loop = reproducer.open_loop,
				   .has_latency = reproducer.has_latency,
				   .periodic = reproducer.periodic,
				   .traced_per_s = reproducer.traced_per_s,
				   .ns_per_loop = (int32_t)lround(reproducer.turn_ns) };
	describe_experiment(result, experiment);
	error = play_rounds(&runner);
	notify(experiment->notifier, NOTICE_PROGRESS, "%s", "");
	TRY(error);
	result_summarise(result);
	return NULL;
}

struct error *experiment_run(const struct experiment *experiment, struct result *result)
{
	return experiment->file->root ? run_in_rtapp(experiment, result)
				      : run_c(experiment, result);
}
