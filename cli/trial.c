// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/trial.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"
#include "core/json.h"
#include "emit/names.h"
#include "replay/reproducer.h"
#include "replay/rtapp_program.h"

/* What rt-app may take beyond its duration: to start and end, to parse, and to time itself. */
static const int64_t SPARE_NS = 3 * NS_PER_S, PARSING_NS_PER_BYTE = 5000,
		     CALIBRATING_NS = 120 * NS_PER_S;

/* Its trace has to fit a temporary file, and someone is waiting for the verdict. */
static const int64_t LONGEST_REPLAY_NS = NS_PER_S * 3600 * 24;

struct timing {
	int64_t length_ns, limit_ns;
	bool endless;
};

static struct error *set_timing(struct timing *timing, double seconds, int64_t fallback_ns)
{
	timing->endless = seconds <= 0;
	timing->length_ns =
		timing->endless ? fallback_ns : (int64_t)(MIN(seconds, INT32_MAX) * NS_PER_S);
	timing->limit_ns = timing->length_ns + SPARE_NS;
	if (timing->length_ns > LONGEST_REPLAY_NS)
		return error_new(
			"the replay would last more than a day; shorten it with --from and --to, or with emit's --duration");
	return NULL;
}

static struct error *read_timing(const char *path, const char *text, int64_t fallback_ns,
				 struct timing *timing)
{
	CLEANUP(json_release) json_object *root = NULL;
	enum json_tokener_error fault;
	json_object *global;

	if (strncmp(text, "\xef\xbb\xbf", 3) == 0 || strncmp(text, "\xff\xfe", 2) == 0)
		return error_new(
			"%s starts with a byte-order mark, which rt-app refuses; save it as plain UTF-8",
			path);
	root = json_tokener_parse_verbose(text, &fault);
	if (!json_object_object_get(root, "tasks"))
		return error_new(
			"%s is not an rt-app file (%s); name one that 'wlsynth emit' wrote", path,
			fault ? json_tokener_error_desc(fault) : "it has no \"tasks\"");
	global = json_object_object_get(root, "global");
	TRY(set_timing(timing, json_object_get_int(json_object_object_get(global, "duration")),
		       fallback_ns));
	timing->limit_ns += PARSING_NS_PER_BYTE * (int64_t)strlen(text);
	if (!json_object_is_type(json_object_object_get(global, "calibration"), json_type_int))
		timing->limit_ns += CALIBRATING_NS;
	return NULL;
}

/* Quotes the last line of rt-app's output that is not one of its notices. */
static struct error *explain_failure(const struct tester *tester, const struct recording *recording)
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
				 tester->program, strsignal(WTERMSIG(recording->status)));
	return error_new("%s exited with status %d (%.300s); check the file and its dialect",
			 tester->program, WEXITSTATUS(recording->status), reason);
}

/* The replay begins when rt-app has made its threads, which is before any of them ends. */
static struct error *observe_trace(const struct tester *tester, int fd, int64_t length_ns,
				   struct observation *observation)
{
	CLEANUP(workload_deinit) struct workload replay = { 0 };
	int64_t start_ns = 0;

	TRY(trace_open_fd(&replay.trace, dup(fd), "the replay"));
	vec_each(thread, &replay.trace.threads)
		start_ns = thread->parent == 0 ? thread->first_ns + NS_PER_MS : start_ns;
	if (!start_ns || start_ns >= replay.trace.duration_ns)
		return error_new("%s played no task; check the file's \"tasks\"", tester->program);
	TRY(workload_analyse(&replay,
			     (struct span){ start_ns, start_ns + length_ns - 2 * NS_PER_MS },
			     tester->notifier));
	observe_replay(observation, &replay, tester->original, group_of_task_name);
	return NULL;
}

static struct error *try_command(const struct tester *tester, char *const *command,
				 struct timing timing, struct observation *observation)
{
	CLEANUP(close_fd) int trace_fd = -1;
	CLEANUP(close_fd) int log_fd = -1;
	struct recording recording = { .command = command };

	TRY(file_temporary(&trace_fd));
	TRY(file_temporary(&log_fd));
	recording.limit_ns = timing.limit_ns;
	recording.trace_fd = trace_fd;
	recording.log_fd = log_fd;
	TRY(tester->record(&recording));
	if (recording.cut_short && !timing.endless)
		notify(tester->notifier, NOTICE_WARNING,
		       "%s did not end by itself; is the file in its dialect?", tester->program);
	else if (!recording.cut_short && recording.status)
		return explain_failure(tester, &recording);
	return observe_trace(tester, trace_fd, timing.length_ns, observation);
}

static struct error *try_c(struct tester tester, const char *path, const char *source,
			   int64_t fallback_ns, struct observation *observation)
{
	CLEANUP(reproducer_deinit) struct reproducer reproducer = { 0 };
	struct timing timing = { 0 };

	tester.program = path;
	TRY(reproducer_build(&reproducer, source, path, tester.notifier));
	TRY(set_timing(&timing, reproducer.seconds, fallback_ns));
	return try_command(&tester, (char *const[]){ reproducer.program, NULL }, timing,
			   observation);
}

struct error *try_file(const struct tester *tester, const char *path, int64_t fallback_ns,
		       struct observation *observation)
{
	AUTO_FREE char *operand = must_printf("%s%s", *path == '-' ? "./" : "", path);
	AUTO_FREE char *text = file_read_text(path);
	struct timing timing = { 0 };

	*observation = (struct observation){ 0 };
	if (!text)
		return error_new("cannot read %s: %s; name a file that 'wlsynth emit' wrote", path,
				 strerror(errno));
	if (text_is_c(text))
		return try_c(*tester, path, text, fallback_ns, observation);
	TRY(read_timing(path, text, fallback_ns, &timing));
	return try_command(tester, (char *const[]){ (char *)tester->program, operand, NULL },
			   timing, observation);
}

struct error *try_text(const struct tester *tester, const char *text,
		       struct observation *observation)
{
	AUTO_FREE char *path = NULL;
	CLEANUP(close_fd) int fd = -1;

	*observation = (struct observation){ 0 };
	TRY(file_temporary(&fd));
	TRY(file_write_temporary(fd, text, strlen(text)));
	path = inherited_path(fd);
	return try_file(tester, path, 0, observation);
}
