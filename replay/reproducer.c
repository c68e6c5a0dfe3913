// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/reproducer.h"

#include <errno.h>
#include <math.h>
#include <sys/wait.h>

#include "core/file.h"
#include "core/text.h"
#include "replay/folder.h"
#include "replay/rtapp_program.h"

#define PROGRESS_NS (500 * NS_PER_MS)

enum {
	SPARE_S = 20, /* for starting and ending, on a machine that the setting may have crowded */
	BUILD_S = 600
};

/* A child, whose output is kept. */
struct captured {
	struct process process;
	int fd;
};

static void captured_deinit(struct captured *child)
{
	process_end(&child->process, 0);
	close_fd(&child->fd);
}

static struct error *start_captured(struct captured *child, struct process_options options)
{
	TRY(file_temporary(&child->fd));
	options.output_fd = child->fd;
	return process_start(&child->process, &options);
}

/* A compiler's first lines are often about something else than the fault. */
static const char *find_complaint(char *output)
{
	char *line = strstr(output, "error:") ?: strstr(output, "undefined reference") ?: output;

	while (line > output && line[-1] != '\n')
		line--;
	line[strcspn(line, "\n")] = '\0';
	return line;
}

/* Waits for its end. `root` takes what it printed, unless that is NULL. */
static struct error *finish(struct captured *child, const char *name, json_object **root)
{
	AUTO_FREE char *path = descriptor_path(child->fd), *output = NULL;

	while (!process_wait(&child->process, PROGRESS_NS))
		continue;
	output = file_read_text(path) ?: must_strdup("");
	if (child->process.status) {
		struct error *error =
			process_failure(&child->process, name, find_complaint(output));

		if (strstr(error->message, " messages ahead") || strstr(error->message, "it hung"))
			error->code = ERROR_OVERLOADED;
		return error;
	}
	if (!root)
		return NULL;
	*root = json_tokener_parse(output);
	return json_object_is_type(*root, json_type_object)
		       ? NULL
		       : error_new("%s does not answer as a C file of wlsynth's does", name);
}

static struct error *compile(const struct reproducer *reproducer, const char *source)
{
	AUTO_FREE char *path = must_printf("%s/app.c", reproducer->folder);
	AUTO_FREE char *activity = must_printf("compiling %s", reproducer->name);
	CLEANUP(captured_deinit) struct captured compiler = { .fd = -1 };
	FILE *file = fopen(path, "we");
	bool is_written = file && fputs(source, file) >= 0;

	if (!file || fclose(file) != 0 || !is_written)
		return error_os(errno, "cannot write %s", path);
	TRY(start_captured(
		&compiler,
		(struct process_options){
			.argv = (char *[]){ "/bin/sh", "-c",
					    "exec ${CC:-cc} -O2 -pthread -o app app.c", NULL },
			.folder = reproducer->folder,
			.lifetime_s = BUILD_S }));
	return finish(&compiler, activity, NULL);
}

static double number_in(json_object *object, const char *key)
{
	return json_object_get_double(json_object_object_get(object, key));
}

struct error *reproducer_build(struct reproducer *reproducer, const char *source, const char *name)
{
	CLEANUP(captured_deinit) struct captured child = { .fd = -1 };
	json_object *description;
	const char *failure;

	*reproducer =
		(struct reproducer){ .name = name,
				     .starts_processes = strstr(source, ".mechanism = NEW_PROCESS"),
				     .times_itself = strstr(source, "#define TURN_NS 0 ") ||
						     strstr(source, ".turn_ns = 0,") };
	TRY(folder_make(&reproducer->folder));
	TRY(compile(reproducer, source));
	reproducer->program = must_printf("%s/app", reproducer->folder);
	TRY(start_captured(&child, (struct process_options){
					   .argv = (char *[]){ reproducer->program, "-q", NULL },
					   .lifetime_s = SPARE_S }));
	TRY(finish(&child, name, &reproducer->description));
	description = reproducer->description;
	reproducer->unit =
		json_object_get_string(json_object_object_get(description, "unit")) ?: "units";
	reproducer->traced_per_s = number_in(description, "per_s");
	reproducer->turn_ns = number_in(description, "turn_ns");
	reproducer->seconds = number_in(description, "seconds");
	reproducer->open_loop = number_in(description, "open");
	reproducer->has_latency = number_in(description, "latency");
	reproducer->periodic = number_in(description, "periodic");
	failure = json_object_get_string(json_object_object_get(description, "cgroup_failure"));
	if (failure && *failure)
		return error_new(
			"%s cannot make its cgroups (%s), whose weights and limits shape the result; run it as root, or emit it for rt-app to play without them",
			name, text_name(failure).text);
	return NULL;
}

void reproducer_deinit(struct reproducer *reproducer)
{
	folder_remove(&reproducer->folder);
	free(reproducer->program);
	json_object_put(reproducer->description);
}

/* It stops itself before it has threads, so they all inherit the setting. */
static struct error *apply_and_continue(const struct process *process,
					const struct setting *setting)
{
	siginfo_t info = { 0 };

	while (waitid(P_PID, process->pid, &info, WSTOPPED | WEXITED | WNOWAIT) < 0 &&
	       errno == EINTR)
		continue;
	if (info.si_code == CLD_STOPPED)
		TRY(params_apply(&setting->all, process->pid, setting->name));
	kill(process->pid, SIGCONT);
	return NULL;
}

static void read_score(struct score *score, json_object *root, bool has_latency)
{
	json_object *latencies = json_member(root, "latency_ns", json_type_array);

	score->throughput = number_in(root, "throughput");
	score->units = (int64_t)number_in(root, "units");
	score->unfinished = (int64_t)number_in(root, "unfinished");
	score->missed_deadlines = (int64_t)number_in(root, "missed_deadlines");
	for (int i = 0; has_latency && latencies && i < LATENCY_COUNT; i++)
		score->latency_ns[i] =
			json_object_get_double(json_object_array_get_idx(latencies, i));
}

/* Only the file can count its waits for locks, and its threads that are born and end. */
static void read_usage(struct outcome *outcome, json_object *root,
		       const struct supervision *supervision)
{
	json_object *list = json_member(root, "usage", json_type_array);
	double seconds = (double)supervision->duration_ns / NS_PER_S;

	vec_each(group, &outcome->groups)
		group->amounts[USAGE_LOCKS] = list ? 0 : NAN;
	for (size_t i = 0; list && outcome->groups.len && i < json_object_array_length(list); i++) {
		json_object *entry = json_object_array_get_idx(list, i);
		const char *name =
			json_object_get_string(json_member(entry, "name", json_type_string));
		const struct played_task *task =
			name ? find_played_task(supervision->tasks, name) : NULL;
		double *amounts;

		if (!task)
			continue;
		amounts = usage_find(&outcome->groups, task->group)->amounts;
		amounts[USAGE_RUN] =
			fmax(amounts[USAGE_RUN] + number_in(entry, "run_ns") / seconds, 0);
		amounts[USAGE_LOCKS] += number_in(entry, "lock_ns") / seconds;
		amounts[USAGE_BLOCKS] += number_in(entry, "blocks") / seconds;
		amounts[USAGE_PREEMPTIONS] += number_in(entry, "preemptions") / seconds;
	}
}

struct error *reproducer_play(const struct reproducer *reproducer,
			      const struct supervision *supervision, struct outcome *outcome)
{
	const struct setting *setting = supervision->setting;
	int64_t length_ns = supervision->warm_up_ns + supervision->duration_ns;
	AUTO_FREE char *duration = must_printf("-d%.9f", supervision->duration_ns / 1e9);
	AUTO_FREE char *warm_up = must_printf("-w%.9f", supervision->warm_up_ns / 1e9);
	AUTO_FREE char *load = must_printf("-l%f", setting->load ?: 1);
	AUTO_FREE char *turn = must_printf("-t%f", reproducer->turn_ns);
	AUTO_FREE char *inherited = must_printf(
		"%s%s%s%s", setting->all.has_policy ? "P" : "", setting->all.has_nice ? "N" : "",
		setting->all.has_slice ? "S" : "", setting->all.has_cpus ? "c" : "");
	CLEANUP(captured_deinit) struct captured child = { .fd = -1 };
	CLEANUP(json_release) json_object *root = NULL;

	TRY(file_temporary(&child.fd));
	TRY(supervised_start(
		&child.process,
		(struct process_options){ .argv = (char *[]){ reproducer->program, "-js", duration,
							      warm_up, load, turn, "-i", inherited,
							      NULL },
					  .output_fd = child.fd,
					  .lifetime_s = length_ns / NS_PER_S + SPARE_S },
		supervision));
	TRY(apply_and_continue(&child.process, setting));
	TRY(supervise(&child.process, supervision, outcome));
	TRY(finish(&child, reproducer->name, &root));
	read_score(&outcome->score, root, reproducer->has_latency);
	read_usage(outcome, root, supervision);
	return NULL;
}
