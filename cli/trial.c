// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/trial.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/record.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "core/file.h"
#include "core/machine.h"
#include "core/text.h"
#include "emit/emit.h"
#include "emit/rtapp/global.h"
#include "replay/experiment.h"
#include "replay/foreign_load.h"
#include "replay/reproducer.h"
#include "replay/rtapp_program.h"

/* What rt-app may take beyond its duration: to start and end, to parse, and to time itself. */
static const int64_t SPARE_NS = 3 * NS_PER_S, PARSING_NS_PER_BYTE = 5000,
		     CALIBRATING_NS = 120 * NS_PER_S;

/* Its trace has to fit a temporary file, and someone is waiting for the verdict. */
static const int64_t LONGEST_REPLAY_NS = NS_PER_S * 3600 * 24;

struct playback {
	const char *player; /* for messages */
	int64_t length_ns;
	int trace_fd;
	struct cpu_reading first, last;
};

static void playback_deinit(struct playback *playback)
{
	close_fd(&playback->trace_fd);
}

/* Past the length of the window, a file only repeats itself. At 0 or less it plays for ever. */
static struct error *choose_length(const struct trial *trial, double seconds,
				   struct playback *playback)
{
	int64_t window_ns = span_length(trial->original->span);

	if (!(seconds > 0 && seconds <= ceil(window_ns / 1e9)))
		seconds = whole_seconds(window_ns);
	playback->length_ns = (int64_t)(seconds * NS_PER_S);
	if (playback->length_ns > LONGEST_REPLAY_NS)
		return error_new(
			"the replay would last more than a day; shorten it with --from and --to");
	return NULL;
}

/* Quotes the last line of rt-app's output that is not one of its notices. */
static struct error *explain_failure(const char *program, const struct recording *recording)
{
	AUTO_FREE char *path = descriptor_path(recording->log_fd);
	AUTO_FREE char *log = file_read_text(path);
	const char *reason = "it gave no reason";

	for (char *rest = log; rest;) {
		const char *line = strsep(&rest, "\n");

		reason = *line && !strstr(line, "<notice>") ? line : reason;
	}
	if (WIFSIGNALED(recording->status))
		return error_new("%s was ended by a signal (%s); run it on the file to see why",
				 program, strsignal(WTERMSIG(recording->status)));
	return error_new("%s exited with status %d (%.300s); check the file and its dialect",
			 program, WEXITSTATUS(recording->status), reason);
}

static struct error *record(struct recording recording, struct playback *playback)
{
	AUTO_FREE char *activity = must_printf("replaying for %g s", playback->length_ns / 1e9);
	CLEANUP(close_fd) int log_fd = -1;

	TRY(file_temporary(&playback->trace_fd));
	TRY(file_temporary(&log_fd));
	recording.activity = activity;
	recording.limit_ns += playback->length_ns + SPARE_NS;
	recording.trace_fd = playback->trace_fd;
	recording.log_fd = log_fd;
	playback->first = cpu_reading_now();
	TRY(record_command(&recording));
	playback->last = cpu_reading_now();
	if (recording.cut_short)
		return error_new("%s did not end by itself; is the file in its dialect?",
				 playback->player);
	return recording.status ? explain_failure(playback->player, &recording) : NULL;
}

/* Gives 0 if it cannot. Whatever is wrong with rt-app, the replay will tell it better. */
static double time_loop(const struct trial *trial)
{
	CLEANUP(json_release)
	json_object *global = global_section(poorest_rtapp_dialect(),
					     &(struct calibration){ .ns_per_loop = 1 }, -1);
	AUTO_VEC index_vec cpus = biggest_usable_cpus();
	double ns_per_loop = 0;

	notify(&terminal, NOTICE_PROGRESS, "timing rt-app");
	error_free(rtapp_time_loop_briefly(
		&(struct rtapp_probe){ trial->program, global, cpus },
		ratio(trial->original->run_ns, span_length(trial->original->span)), &ns_per_loop));
	return ns_per_loop;
}

/* rt-app gets a copy, since the file may have come through a pipe and may last too long. */
static struct error *write_copy(const struct trial *trial, struct playback *playback, int *fd)
{
	CLEANUP(json_release) json_object *root = NULL;
	json_object *global;
	const char *text;

	if (!json_member(trial->file->root, "tasks", json_type_object))
		return error_new(
			"%s is not an rt-app file (it has no \"tasks\"); name one that 'wlsynth emit' wrote",
			trial->file->name);
	if (json_object_deep_copy(trial->file->root, &root, NULL) < 0)
		out_of_memory();
	global = json_member(root, "global", json_type_object) ?: json_add_object(root, "global");
	TRY(choose_length(trial, json_object_get_int(json_object_object_get(global, "duration")),
			  playback));
	json_add_int(global, "duration", playback->length_ns / NS_PER_S);
	text = json_compact(root);
	return file_temporary(fd) ?: file_write_temporary(*fd, text, strlen(text));
}

static struct error *play_in_rtapp(const struct trial *trial, const volatile sig_atomic_t *stop,
				   struct playback *playback, struct conditions *conditions)
{
	json_object *calibration =
		json_member(json_member(trial->file->root, "global", json_type_object),
			    "calibration", json_type_int);
	AUTO_FREE char **environment = rtapp_environment();
	AUTO_FREE char *path = NULL;
	CLEANUP(close_fd) int fd = -1;

	playback->player = trial->program;
	TRY(write_copy(trial, playback, &fd));
	path = inherited_path(fd);
	/* rt-app 1.0 holds a log open for each thread. */
	file_allow_many();
	conditions->assumed_ns = MAX(json_object_get_int(calibration), 0);
	conditions->before_ns = time_loop(trial);
	TRY(record(
		(struct recording){
			.command = (char *const[]){ (char *)trial->program, path, NULL },
			.environment = environment,
			.limit_ns = PARSING_NS_PER_BYTE * (int64_t)strlen(trial->file->text) +
				    (conditions->assumed_ns ? 0 : CALIBRATING_NS),
			.stop = stop },
		playback));
	conditions->after_ns = time_loop(trial);
	return NULL;
}

static struct error *play_c(const struct trial *trial, const volatile sig_atomic_t *stop,
			    struct playback *playback)
{
	CLEANUP(reproducer_deinit) struct reproducer reproducer = { 0 };
	AUTO_FREE char *duration = NULL;

	playback->player = trial->file->name;
	notify(&terminal, NOTICE_PROGRESS, "compiling %s", trial->file->name);
	TRY(reproducer_build(&reproducer, trial->file->text, trial->file->name));
	TRY(choose_length(trial, reproducer.seconds, playback));
	duration = must_printf("-d%.9f", playback->length_ns / 1e9);
	return record((struct recording){ .command = (char *const[]){ reproducer.program, duration,
								      NULL },
					  .environment = environ,
					  .stop = stop },
		      playback);
}

/* The replay begins when the player has made its threads, which is before any of them ends. */
static struct error *analyse(const struct playback *playback, struct workload *replay)
{
	int64_t start_ns = 0;

	TRY(trace_open_fd(&replay->trace, dup(playback->trace_fd), "the replay"));
	vec_each(thread, &replay->trace.threads)
		start_ns = thread->parent == 0 ? thread->first_ns + NS_PER_MS : start_ns;
	if (!start_ns || start_ns >= replay->trace.duration_ns)
		return error_new("%s played no task; check the file's \"tasks\"", playback->player);
	return workload_analyse(
		replay,
		(struct span){ start_ns, start_ns + MAX(playback->length_ns - 2 * NS_PER_MS, 1) },
		&terminal);
}

static void note_load(struct playback *playback, const struct workload *replay,
		      struct conditions *conditions)
{
	struct foreign_load load;

	/* A C file does not wait for its processes, so only the trace has their time. */
	playback->last.children_ns = MAX(playback->last.children_ns,
					 playback->first.children_ns + replay->summary.run_ns);
	load = foreign_load_between(&playback->first, &playback->last);
	conditions->has_load = load.cpus;
	conditions->is_loaded = foreign_load_disturbs(&load);
	conditions->foreign_cpus = load.tasks;
	conditions->stolen_cpus = load.stolen;
}

struct error *trial_play(const struct trial *trial, struct workload *replay,
			 struct conditions *conditions)
{
	CLEANUP(playback_deinit) struct playback playback = { .trace_fd = -1 };
	const volatile sig_atomic_t *stop = catch_stop_signals();
	struct error *error;

	catch_hangup();
	error = trial->file->root ? play_in_rtapp(trial, stop, &playback, conditions)
				  : play_c(trial, stop, &playback);
	release_stop_signals();
	if (*stop) {
		error_free(error);
		return error_new("interrupted");
	}
	TRY(error ?: analyse(&playback, replay));
	note_load(&playback, replay, conditions);
	return NULL;
}

/* A file that plays its window once may end a little early, so the last tenth is left out. */
struct error *trial_score(const struct trial *trial, int64_t length_ns, struct work_outcome *work)
{
	int64_t pass_ns = app_file_single_pass_ns(trial->file);
	struct setting setting = { .name = "default", .series_name = "default" };
	struct experiment experiment = {
		{ trial->file, trial->program,
		  .duration_ns = pass_ns ? MIN(pass_ns - pass_ns / 10, length_ns) : length_ns,
		  .stop = catch_stop_signals(), .notifier = &terminal },
		{ &setting, 1 },
		.rounds = 1
	};
	CLEANUP(result_deinit) struct result result = { 0 };
	struct error *error = experiment_run(&experiment, &result);
	const struct score *score;

	release_stop_signals();
	if (error && !*experiment.play.stop) {
		notify(&terminal, NOTICE_WARNING, "the replay's units cannot be counted: %s",
		       error->message);
		error_free(error);
		return NULL;
	}
	TRY(error);
	score = &result.settings.at[0].total;
	*work = (struct work_outcome){ "", score->throughput, score->latency_ns[LATENCY_P50],
				       score->latency_ns[LATENCY_P99],
				       score->latency_ns[LATENCY_MAX] };
	text_printable(work->unit, sizeof(work->unit), result.unit);
	return NULL;
}
