// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/player.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/file.h"
#include "core/machine.h"
#include "core/text.h"
#include "replay/rtapp_player.h"

/*
 * Remembers how fast a player's loop is on this machine. A file that times itself then does the
 * same work after every boot, so that a slower kernel shows as slower.
 */

/* FNV-1a, in hexadecimal. The caller frees it. */
static char *checksum_of(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return must_printf("%016" PRIx64, hash);
}

/* A home folder may be shared between machines. */
static char *path_for(const char *player)
{
	const char *state = secure_getenv("XDG_STATE_HOME"), *home = secure_getenv("HOME");
	CLEANUP(machine_deinit) struct machine here;
	AUTO_FREE char *key = NULL, *checksum = NULL;

	machine_describe(&here, "");
	key = must_printf("%s\n%s", here.cpu_model, player);
	checksum = checksum_of(key);
	if (state && *state == '/')
		return must_printf("%s/wlsynth/calibration-%s", state, checksum);
	return must_printf("%s/.local/state/wlsynth/calibration-%s", home ?: "", checksum);
}

/* `player` tells the loop apart from others. 0 if it has not been timed here. */
static double calibration_recall(const char *player)
{
	AUTO_FREE char *path = path_for(player), *text = file_read_text(path);
	double ns = text ? strtod(text, NULL) : 0;

	return ns > 1e-3 && ns < 1e6 ? ns : 0;
}

/* Returns it as it will be recalled. Without a place for it, each run has its own. */
static double calibration_remember(const char *player, double ns, const struct notifier *notifier)
{
	AUTO_FREE char *path = path_for(player), *text = must_printf("%.3f\n", ns);
	FILE *file;

	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "we");
	if (!file || (fputs(text, file) < 0) | fclose(file))
		notify_coded(
			notifier, NOTICE_NOTE, ERROR_CALIBRATIONS_DIFFER,
			"cannot keep the calibration in %s (%s), so this result cannot be compared with another",
			path, strerror(errno));
	return strtod(text, NULL);
}

/* The file may name the biggest CPU of another machine. */
static uint32_t calibration_cpu(const struct app *app)
{
	AUTO_VEC index_vec biggest = biggest_usable_cpus();

	if (app->calibration_cpu < sysconf(_SC_NPROCESSORS_CONF))
		return app->calibration_cpu;
	return biggest.len ? biggest.at[0] : (uint32_t)sched_getcpu();
}

static struct error *calibrate_rtapp(struct player *player)
{
	const struct play_options *options = player->options;
	uint32_t cpu = calibration_cpu(&player->app);
	AUTO_FREE char *path = realpath(options->rtapp, NULL),
		       *key = must_printf("%s on CPU %u", path ?: options->rtapp, cpu);
	int32_t ns_per_loop = 0;

	player->calibration = player->app.ns_per_loop ?: MAX(round(calibration_recall(key)), 0);
	if (player->calibration)
		return NULL;
	TRY(rtapp_calibrate(options->rtapp, cpu,
			    (struct supervision){ .tasks = &player->tasks,
						  .stop = options->stop,
						  .notifier = options->notifier,
						  .activity = "calibrating" },
			    &ns_per_loop));
	player->calibration = calibration_remember(key, ns_per_loop, options->notifier);
	return NULL;
}

static void list_rtapp_tasks(struct player *player)
{
	vec_each(task, &player->app.tasks) {
		const struct provenance_tasks *provenance =
			provenance_find_task(&player->options->file->provenance, task->name);
		const char *policy = json_object_get_string(json_member(
					     task->source, "traced_policy", json_type_string))
					     ?: "";
		bool is_idle = strcmp(policy, policy_name(POLICY_IDLE)) == 0;

		vec_push(
			&player->tasks,
			{ task->name,
			  provenance ? provenance->name : task->name,
			  { .has_policy = is_idle || strcmp(policy, policy_name(POLICY_BATCH)) == 0,
			    .policy = is_idle ? SCHED_IDLE : SCHED_BATCH } });
	}
}

static struct error *init_rtapp(struct player *player, struct result *result)
{
	const struct play_options *options = player->options;
	const struct app *app = &player->app;

	TRY(app_file_interpret(options->file, &player->app));
	app_file_warn(options->file, app, options->notifier);
	list_rtapp_tasks(player);
	*result = (struct result){ .unit = must_strdup(app->unit),
				   .checksum = checksum_of(json_compact(app->root)),
				   .open_loop = app->open_loop,
				   .has_metric = { true, app->has_latency },
				   .periodic = app->periodic,
				   .traced_per_s = app->traced_per_s };
	return calibrate_rtapp(player);
}

static struct error *init_c(struct player *player, struct result *result)
{
	const struct app_file *file = player->options->file;
	struct reproducer *reproducer = &player->reproducer;

	TRY(reproducer_build(reproducer, file->text, file->name));
	vec_each(provenance, &file->provenance.tasks)
		vec_push(&player->tasks, { provenance->prefix, provenance->name });
	*result = (struct result){ .unit = must_strdup(reproducer->unit),
				   .checksum = checksum_of(file->text),
				   .open_loop = reproducer->open_loop,
				   .has_metric = { true, reproducer->has_latency },
				   .periodic = reproducer->periodic,
				   .traced_per_s = reproducer->traced_per_s };
	if (reproducer->times_itself)
		reproducer->turn_ns =
			calibration_recall(result->checksum)
				?: calibration_remember(result->checksum, reproducer->turn_ns,
							player->options->notifier);
	player->calibration = reproducer->turn_ns;
	return NULL;
}

static void init_program(const struct scored_program *program, struct result *result)
{
	struct text_buffer words;
	AUTO_FREE char *line = NULL;

	text_buffer_open(&words);
	for (char *const *word = program->argv; *word; word++)
		fprintf(words.out, "%s\n", *word);
	line = text_buffer_take(&words);
	*result = (struct result){ .unit = must_strdup("score"),
				   .checksum = checksum_of(line),
				   .is_program = true,
				   .has_metric = { !program->lower_is_better,
						   program->lower_is_better } };
}

struct error *player_init(struct player *player, const struct play_options *options,
			  struct result *result)
{
	*player = (struct player){ options };
	if (options->file)
		TRY(options->file->root ? init_rtapp(player, result) : init_c(player, result));
	else
		init_program(&options->program, result);
	result->file = must_strdup(
		basename(options->file ? options->file->name : options->program.argv[0]));
	result->duration_ns = options->duration_ns;
	result->warm_up_ns = options->warm_up_ns;
	result->calibration = player->calibration;
	return NULL;
}

void player_deinit(struct player *player)
{
	app_deinit(&player->app);
	reproducer_deinit(&player->reproducer);
	vec_free(&player->tasks);
}

static struct error *check_group(const struct player *player, const char *name)
{
	struct text_buffer names;
	AUTO_FREE char *list = NULL;

	vec_each(task, &player->tasks) {
		if (group_has_thread(name, &player->tasks, task->prefix))
			return NULL;
	}
	text_buffer_open(&names);
	vec_each(task, &player->tasks) {
		if (task == player->tasks.at || strcmp(task[-1].group, task->group) != 0)
			fprintf(names.out, "%s%s", task > player->tasks.at ? ", " : "",
				task->group);
	}
	list = text_buffer_take(&names);
	return error_new("%s has no group '%s'; it has %.500s", player->options->file->name, name,
			 list);
}

struct error *player_check(const struct player *player, const struct setting *setting)
{
	const struct play_options *options = player->options;

	for (size_t i = 0; player->tasks.len && i < setting->groups.len; i++)
		TRY(check_group(player, setting->groups.at[i].name));
	if (player->app.root)
		return rtapp_check(&player->app, setting->load,
				   options->warm_up_ns + options->duration_ns);
	if (setting->load && !player->reproducer.open_loop)
		return error_coded(ERROR_NO_ARRIVALS,
				   "%s is no open loop, so its load cannot change",
				   options->file ? options->file->name : "a command");
	return NULL;
}

struct error *player_play(const struct player *player, const struct supervision *supervision,
			  struct outcome *outcome)
{
	if (player->app.root)
		return rtapp_play(player->options->rtapp, &player->app,
				  (int32_t)player->calibration, supervision, outcome);
	if (player->options->file)
		return reproducer_play(&player->reproducer, supervision, outcome);
	return program_play(&player->options->program, supervision, outcome);
}
