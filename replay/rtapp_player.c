// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/rtapp_player.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"
#include "replay/app_reader.h"
#include "replay/folder.h"
#include "replay/plan_file.h"
#include "replay/rtapp_program.h"
#include "replay/score.h"

#define PLAN_FILE "app.json"
#define OUTPUT_FILE "output"
/* Played after the scored span, so that what ended within it is in the logs. */
#define TAIL_NS (20 * NS_PER_MS)
#define MOST_UNFLUSHED_SHARE 0.05
#define CALIBRATION_NS (250 * NS_PER_MS)

enum {
	EXIT_INVALID_CONFIG = 2,
	LINES_IN_BUFFER = 34, /* of stdio's 4,096 bytes */
	CALIBRATION_LOOPS = 100000
};

/*
 * A SCHED_FIFO thread that never blocks can starve the stop task, rt-app's main thread and this
 * process alike. The kernel then kills rt-app, once that thread has had time to flush its log.
 */
static unsigned int lifetime_s(const struct plan_file *file)
{
	const double start_s_per_step = 20e-6, start_s_per_thread = 2e-3, most_flush_s = 15;
	double start_s = 1, flush_s = 1;

	vec_each(task, &file->plan->tasks) {
		double work_s = 0;

		vec_each(step, &task->steps)
			work_s += step->event->kind == APP_WORK ? step->duration_us / 1e6 : 0;
		flush_s = MAX(flush_s, 1.5 * LINES_IN_BUFFER * work_s / task->segments.len);
		start_s += task->task->instances *
			   (start_s_per_thread + start_s_per_step * task->steps.len);
	}
	return (unsigned int)ceil(file->length_ns / 1e9 + start_s + MIN(flush_s, most_flush_s));
}

static bool is_complaint(const char *line)
{
	return *line && !strstr(line, "<notice>") && !strstr(line, "pthread_setname_np") &&
	       !strstr(line, "<crit> {");
}

/* rt-app's first complaint, cut out of its output. */
static const char *find_complaint(char *output)
{
	for (char *rest = output; rest;) {
		char *line = strsep(&rest, "\n");

		if (is_complaint(line))
			return line;
	}
	return "";
}

static struct error *check_ending(const char *program, const struct app *app,
				  const struct process *rtapp, char *output, struct logs *logs)
{
	int status = WIFEXITED(rtapp->status) ? WEXITSTATUS(rtapp->status) : -1;
	/* Only 1.0 words it so. It would skip semaphores without a word. */
	bool is_1_0 = strstr(output, "] Using SCHED_");
	bool stopped = status == EXIT_FAILURE && strstr(output, "pthread_setaffinity_np");

	if ((app->uses_semaphores && is_1_0) || (app->upstream && status == EXIT_INVALID_CONFIG &&
						 strstr(output, "Invalid policy SCHED_BATCH")))
		return error_coded(ERROR_WRONG_PLAYER, "%s needs upstream rt-app, and %s is older",
				   app->name, program);
	logs->killed = WIFSIGNALED(rtapp->status) && WTERMSIG(rtapp->status) == SIGALRM;
	if (logs->killed && !logs->zero_us)
		return error_new("%s hung before it logged anything, and was killed", program);
	if (logs->killed || stopped || (status == EXIT_SUCCESS && logs->zero_us))
		return NULL;
	if (status == EXIT_SUCCESS)
		return error_coded(ERROR_NO_PLAYER, "%s wrote no logs, as rt-app would", program);
	return process_failure(rtapp, program, find_complaint(output));
}

static struct error *check_room(const char *folder)
{
	struct statvfs space;

	if (statvfs(folder, &space) == 0 && space.f_blocks && !space.f_bavail)
		return error_new("no room for rt-app's logs in %s; set TMPDIR", folder);
	return NULL;
}

static struct error *start(struct process *rtapp, const char *program, const struct plan_file *file,
			   const struct supervision *supervision, const char *folder,
			   const char *output_path)
{
	CLEANUP(close_fd) int output_fd = open(output_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	/* rt-app starts in the folder, from where a relative path would mislead. */
	AUTO_FREE char *absolute = strchr(program, '/') ? realpath(program, NULL) : NULL;
	AUTO_FREE char **environment = rtapp_environment();
	struct error *error;

	if (output_fd < 0)
		return error_os(errno, "cannot write %s", output_path);
	/* rt-app holds a log open for each thread. */
	file_allow_many();
	error = supervised_start(
		rtapp,
		(struct process_options){
			.argv = (char *[]){ absolute ?: (char *)program, PLAN_FILE, NULL },
			.environment = environment,
			.output_fd = output_fd,
			.folder = folder,
			.lifetime_s = lifetime_s(file) },
		supervision);
	if (error && error->errnum)
		error->code = ERROR_NO_PLAYER;
	return error;
}

static struct error *play_plan(const char *program, const struct plan_file *file,
			       struct supervision supervision, struct logs *logs,
			       struct outcome *outcome)
{
	const struct app *app = file->plan->app;
	CLEANUP(folder_remove) char *folder = NULL;
	AUTO_FREE char *plan_path = NULL, *output_path = NULL, *output = NULL;
	struct process rtapp = { 0 };
	int64_t start_ns, played_ns;

	TRY(folder_make(&folder));
	plan_path = must_printf("%s/" PLAN_FILE, folder);
	output_path = must_printf("%s/" OUTPUT_FILE, folder);
	TRY(plan_file_write(file, plan_path));
	start_ns = monotonic_ns();
	supervision.last_thread = STOP_TASK_NAME;
	/* Upstream sets a thread's parameters only after its "delay". */
	vec_each(task, &app->tasks)
		supervision.settling_ns = MAX(supervision.settling_ns, task->delay_us * NS_PER_US);
	TRY(start(&rtapp, program, file, &supervision, folder, output_path));
	TRY(supervise(&rtapp, &supervision, outcome));
	played_ns = monotonic_ns() - start_ns;
	TRY(check_room(folder));
	TRY(logs_read(logs, folder, app->threads));
	output = file_read_text(output_path) ?: must_strdup("");
	TRY(check_ending(program, app, &rtapp, output, logs));
	if (played_ns < file->length_ns)
		return error_prefix(process_failure(&rtapp, program, find_complaint(output)),
				    "the replay ended early");
	return NULL;
}

struct error *rtapp_check(const struct app *app, double load, int64_t scored_ns)
{
	CLEANUP(log_plan_deinit) struct log_plan plan = { 0 };

	if (load && !app_is_paced(app))
		return error_coded(ERROR_NO_ARRIVALS,
				   "%s has no timers or sleeps, so its load cannot change",
				   app->name);
	return log_plan_init(&plan, app, load ?: 1, scored_ns + TAIL_NS);
}

struct error *rtapp_play(const char *program, const struct app *app, int32_t ns_per_loop,
			 const struct supervision *supervision, struct outcome *outcome)
{
	CLEANUP(log_plan_deinit) struct log_plan plan = { 0 };
	CLEANUP(logs_deinit) struct logs logs = { 0 };
	struct plan_file file = { &plan, supervision->setting, ns_per_loop,
				  supervision->warm_up_ns + supervision->duration_ns + TAIL_NS,
				  supervision->tasks };
	size_t unflushed = 0;

	TRY(log_plan_init(&plan, app, supervision->setting->load ?: 1, file.length_ns));
	TRY(play_plan(program, &file, *supervision, &logs, outcome));
	TRY(score_logs(&outcome->score, &plan, &logs, supervision->warm_up_ns,
		       supervision->duration_ns));
	vec_each(log, &logs.threads)
		unflushed += logs.killed && (!log->len ||
					     vec_last(log)->end_us <
						     logs.zero_us + file.length_ns / NS_PER_US)
				     ? LINES_IN_BUFFER
				     : 0;
	if (unflushed > MOST_UNFLUSHED_SHARE * (double)outcome->score.units)
		return error_coded(
			ERROR_OVERLOADED,
			"%s got no CPU to end on and was killed, which lost the last units of its starved threads; leave it a CPU, or score for longer",
			program);
	return NULL;
}

/* As rt-app itself does, it takes the best speed seen: interference only ever slows the loop. */
struct error *rtapp_calibrate(const char *program, uint32_t cpu, struct supervision supervision,
			      int32_t *ns_per_loop)
{
	json_object *root = json_object_new_object();
	json_object *task = json_add_object(json_add_object(root, "tasks"), "calibration");
	AUTO_FREE char *name = must_printf("calibration: CPU%u", cpu);
	struct setting setting = { .name = name, .all.has_cpus = true };
	struct outcome outcome = { 0 };
	CLEANUP(app_deinit) struct app app = { 0 };
	CLEANUP(log_plan_deinit) struct log_plan plan = { 0 };
	CLEANUP(logs_deinit) struct logs logs = { 0 };
	/* At 10 ns a loop this is 1 ms, which a plan logs by itself. */
	struct plan_file file = { &plan, &setting, .ns_per_loop = 10, .length_ns = CALIBRATION_NS,
				  .tasks = supervision.tasks };
	int64_t best_us = INT64_MAX;

	CPU_SET(cpu, &setting.all.cpus);
	supervision.setting = &setting;
	supervision.duration_ns = 1;
	json_add_int(task, "run", CALIBRATION_LOOPS * file.ns_per_loop / NS_PER_US);
	TRY(app_read(&app, root, name));
	TRY(log_plan_init(&plan, &app, 1, file.length_ns));
	TRY(play_plan(program, &file, supervision, &logs, &outcome));
	vec_free(&outcome.groups);
	vec_each(line, &logs.threads.at[0])
		best_us = MIN(best_us, line->end_us - line->start_us);
	if (best_us == INT64_MAX)
		return error_new("%s got no time on CPU %u to calibrate", program, cpu);
	*ns_per_loop = (int32_t)MAX(lround(1e3 * best_us / CALIBRATION_LOOPS), 1);
	return NULL;
}
