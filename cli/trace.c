// SPDX-License-Identifier: GPL-2.0-or-later
/* wlsynth trace */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/record.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "tracer/tracer.h"

static const char help[] =
	"Usage: wlsynth trace TARGET [OPTION...]\n"
	"\n"
	"Records when the target's threads run, and what wakes them. It ends at -d, at Ctrl-C or\n"
	"SIGTERM, or when the last target exits. It needs root, or CAP_BPF and CAP_PERFMON.\n"
	"\n"
	"Targets:\n"
	"  -p, --tgid N[,N...]   processes (also --pid)\n"
	"      --tid N[,N...]    threads, and the threads that they start\n"
	"      --cgroup PATH     a cgroup v2 and those below it; / is the whole machine\n"
	"  -- COMMAND [ARG...]   a command to run, and its descendants\n"
	"\n"
	"Options:\n"
	"  -d, --duration TIME   stop after TIME, such as 30, 500ms or 2m; a command is sent SIGTERM\n"
	"  -o, --output FILE     write FILE, not trace.bin; an existing one becomes FILE.old\n"
	"      --children        also trace descendant processes, present and future\n"
	"      --backend NAME    auto (the default), tracepoint or kprobe\n";

enum {
	OPTION_TID = 256,
	OPTION_CGROUP,
	OPTION_CHILDREN,
	OPTION_BACKEND,
};

struct request {
	struct tracer_options tracer;
	bool has_target;
};

struct output {
	char *path;
	char *backup; /* where the earlier file now is */
};

static struct error *choose_target(struct request *request, enum target_kind kind)
{
	if (request->has_target && (request->tracer.target.kind != kind || kind == TARGET_CGROUP))
		return error_new("name only one of --tgid, --tid, --cgroup and -- COMMAND");
	request->has_target = true;
	request->tracer.target.kind = kind;
	return NULL;
}

static struct error *parse_backend(const char *name, enum backend *backend)
{
	for (*backend = 0; *backend < BACKEND_COUNT; ++*backend) {
		if (strcmp(name, backend_name(*backend)) == 0)
			return NULL;
	}
	return error_new("--backend takes auto, tracepoint or kprobe, not '%s'", name);
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct request *request = context;
	struct target *target = &request->tracer.target;

	switch (key) {
	case 'p':
		TRY(choose_target(request, TARGET_PROCESSES));
		return parse_ids("--tgid", value, &target->ids);
	case OPTION_TID:
		TRY(choose_target(request, TARGET_THREADS));
		return parse_ids("--tid", value, &target->ids);
	case OPTION_CGROUP:
		target->cgroup = value;
		return *value ? choose_target(request, TARGET_CGROUP)
			      : error_new("--cgroup needs a path");
	case OPTION_CHILDREN:
		target->children = true;
		return NULL;
	case OPTION_BACKEND:
		return parse_backend(value, &request->tracer.backend);
	case 'd':
		return parse_positive_time("-d", value, &request->tracer.duration_ns);
	default:
		request->tracer.output_name = value;
		return *value ? NULL : error_new("-o needs a file name");
	}
}

static struct error *parse(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "tgid", required_argument, NULL, 'p' },
		{ "pid", required_argument, NULL, 'p' },
		{ "tid", required_argument, NULL, OPTION_TID },
		{ "cgroup", required_argument, NULL, OPTION_CGROUP },
		{ "children", no_argument, NULL, OPTION_CHILDREN },
		{ "backend", required_argument, NULL, OPTION_BACKEND },
		{ "duration", required_argument, NULL, 'd' },
		{ "output", required_argument, NULL, 'o' },
		{ 0 },
	};

	TRY(options_parse(argc, argv, "+p:d:o:", options, handle_option, request));
	if (optind < argc) {
		if (strcmp(argv[optind - 1], "--") != 0)
			return error_new(
				"unexpected argument '%s': a process goes after --tgid, a command after --",
				argv[optind]);
		request->tracer.target.command = argv + optind;
		return choose_target(request, TARGET_COMMAND);
	}
	if (!request->has_target)
		return error_new("name a target: --tgid, --tid, --cgroup or -- COMMAND");
	return NULL;
}

static bool is_stdout(const char *path)
{
	return strcmp(path, "-") == 0;
}

static struct error *unwritable(const char *path, int errnum)
{
	return error_new("cannot write %s: %s; choose another file with -o", path,
			 strerror(errnum));
}

/* Finds the usual faults without touching anything, and before a command is run in vain. */
static struct error *check_output(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	struct stat status;
	bool exists;

	if (is_stdout(path))
		return isatty(STDOUT_FILENO)
			       ? error_new("standard output is a terminal; name a file with -o")
			       : NULL;
	exists = stat(path, &status) == 0;
	if (!exists && errno != ENOENT)
		return unwritable(path, errno);
	if (exists && S_ISDIR(status.st_mode))
		return unwritable(path, EISDIR);
	if (faccessat(AT_FDCWD, exists && !S_ISREG(status.st_mode) ? path : dirname(copy), W_OK,
		      AT_EACCESS) < 0)
		return unwritable(path, errno);
	return NULL;
}

static struct error *open_output(void *context, int *fd)
{
	struct output *output = context;
	struct stat status;

	if (is_stdout(output->path)) {
		*fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return *fd < 0 ? unwritable("standard output", errno) : NULL;
	}
	if (lstat(output->path, &status) == 0 && S_ISREG(status.st_mode)) {
		AUTO_FREE char *backup = xprintf("%s.old", output->path);

		if (rename(output->path, backup) < 0)
			return unwritable(backup, errno);
		output->backup = xstrdup(backup);
	}
	*fd = open(output->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	return *fd < 0 ? unwritable(output->path, errno) : NULL;
}

/* Through a symbolic link, it is the file behind it that is kept as FILE.old. */
static char *resolve_output(const char *path)
{
	struct stat status;
	char *resolved = NULL;

	if (!is_stdout(path) && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
		resolved = realpath(path, NULL);
	return resolved ? resolved : xstrdup(path);
}

static void summarize(const char *name, const struct tracer_result *result)
{
	notify(&terminal, result->lost ? NOTICE_WARNING : NOTICE_NOTE,
	       "traced %u thread%s for %s: %" PRIu64 " activation%s, %" PRIu64
	       " records lost, %s in %s; it cost them about %s of CPU (%.1f%%)",
	       result->threads, result->threads == 1 ? "" : "s",
	       text_duration(result->duration_ns).text, result->activations,
	       result->activations == 1 ? "" : "s", result->lost, text_size(result->file_size).text,
	       name, text_duration(result->cost_ns).text,
	       100 * MIN(ratio(result->cost_ns, result->run_ns), 1));
}

static struct error *judge_command(const struct target *target, const struct tracer_result *result)
{
	int status = result->command_status;

	if (target->kind != TARGET_COMMAND || result->command_stopped || status == 0)
		return NULL;
	if (WIFSIGNALED(status))
		return error_new("%s was ended by a signal (%s); its trace is kept",
				 target->command[0], strsignal(WTERMSIG(status)));
	return error_new("%s exited with status %d; its trace is kept", target->command[0],
			 WEXITSTATUS(status));
}

static struct error *trace(struct tracer_options options)
{
	struct output output = { .path = resolve_output(options.output_name) };
	struct tracer_result result = { 0 };
	struct error *error = check_output(output.path);

	options.open_output = open_output;
	options.output_context = &output;
	if (is_stdout(output.path)) {
		options.output_name = "standard output";
		options.command_stdout = STDERR_FILENO;
	}
	options.stop = catch_stop_signals();
	if (!error)
		error = tracer_record(&options, &result);
	/* A trace that was cut short is still worth more than an empty one. */
	if (error && output.backup && !result.activations)
		rename(output.backup, output.path);
	free(output.path);
	free(output.backup);
	if (error)
		return error;
	summarize(options.output_name, &result);
	return judge_command(&options.target, &result);
}

static enum exit_status run(int argc, char **argv)
{
	struct request request = {
		.tracer = { .output_name = "trace.bin",

			    .notifier = &terminal },
	};
	struct error *error = parse(argc, argv, &request);
	enum exit_status status = error ? terminal_usage(&trace_command, error)
					: terminal_finish(trace(request.tracer));

	vec_free(&request.tracer.target.ids);
	return status;
}

const struct command trace_command = {
	.name = "trace",
	.summary = "record a program's threads",
	.help = help,
	.run = run,
};
