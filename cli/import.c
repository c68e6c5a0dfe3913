// SPDX-License-Identifier: GPL-2.0-or-later
/* wlsynth import */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "cli/trace_file.h"
#include "core/file.h"
#include "core/text.h"
#include "tracer/import/import.h"

static const char help[] =
	"Usage: wlsynth import FILE [OPTION...]\n"
	"\n"
	"Turns another tool's scheduler trace into a trace.bin, for report, emit and compare. FILE\n"
	"may be - for standard input, and may be compressed with gzip or zstd. It may hold:\n"
	"\n"
	"  ftrace      the text of trace or trace_pipe\n"
	"  trace-cmd   the text of 'trace-cmd report', or trace.dat if trace-cmd is installed\n"
	"  perf        the text of 'perf script' or 'perf sched script', or perf.data if perf is\n"
	"  Android     Perfetto's protobuf, atrace's output, or a systrace page\n"
	"\n"
	"It needs sched_switch events, and sched_waking or sched_wakeup to see who wakes whom.\n"
	"\n"
	"Threads (any that is named is taken; with none of these, every user thread):\n"
	"  -p, --tgid N[,N...]   processes (also --pid); the trace must tell tgids\n"
	"      --tid N[,N...]    threads\n"
	"      --comm REGEX      threads whose name matches this extended regular expression\n"
	"\n"
	"Options:\n"
	"  -o, --output FILE     write FILE, not trace.bin; an existing one becomes FILE.old\n";

enum {
	OPT_TID = OPT_FIRST_OWN,
	OPT_COMM,
};

struct request {
	struct import_options import;
	const char *input, *output;
	char *pattern;
	regex_t name;
};

static void request_deinit(struct request *request)
{
	vec_free(&request->import.selection.tgids);
	vec_free(&request->import.selection.tids);
	free(request->pattern);
	if (request->import.selection.name)
		regfree(&request->name);
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct request *request = context;
	char *earlier = request->pattern;

	switch (key) {
	case 'p':
		return parse_ids("--tgid", value, &request->import.selection.tgids);
	case OPT_TID:
		return parse_ids("--tid", value, &request->import.selection.tids);
	case OPT_COMM:
		request->pattern =
			earlier ? must_printf("%s|%s", earlier, value) : must_strdup(value);
		free(earlier);
		return *value ? NULL : error_new("--comm needs a regular expression");
	default:
		request->output = value;
		return *value ? NULL : error_new("-o needs a file name");
	}
}

static struct error *compile_pattern(struct request *request)
{
	int status = regcomp(&request->name, request->pattern, REG_EXTENDED | REG_NOSUB);
	char cause[128];

	if (status == 0) {
		request->import.selection.name = &request->name;
		return NULL;
	}
	regerror(status, &request->name, cause, sizeof(cause));
	return error_new("--comm takes a regular expression, and '%s' is none: %s",
			 request->pattern, cause);
}

static struct error *parse(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "tgid", required_argument, NULL, 'p' },
		{ "pid", required_argument, NULL, 'p' },
		{ "tid", required_argument, NULL, OPT_TID },
		{ "comm", required_argument, NULL, OPT_COMM },
		{ "output", required_argument, NULL, 'o' },
		{ 0 },
	};

	TRY(options_parse(argc, argv, "p:o:", options, handle_option, request));
	TRY(options_expect_operands(argc, argv, 1, 1, "a file to import"));
	request->input = argv[optind];
	return request->pattern ? compile_pattern(request) : NULL;
}

static struct error *open_input(const char *path, int *fd)
{
	bool is_stdin = strcmp(path, "-") == 0;

	if (is_stdin && isatty(STDIN_FILENO))
		return error_new("standard input is a terminal; name a file, or pipe one in");
	*fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	return *fd < 0 ? error_os(errno, "cannot open %s", path) : NULL;
}

static struct error *import(const struct request *request)
{
	CLEANUP(trace_file_deinit) struct trace_file file = { 0 };
	struct import_options options = request->import;
	CLEANUP(close_fd) int fd = -1;
	struct import_result result;
	struct error *error;

	TRY(trace_file_init(&file, request->output));
	TRY(trace_file_spare_input(&file, request->input));
	TRY(open_input(request->input, &fd));
	file.must_be_whole = true;
	options.fd = fd;
	options.name = strcmp(request->input, "-") == 0 ? "standard input" : request->input;
	options.open_output = trace_file_open;
	options.output_context = &file;
	options.output_name = file.name;
	options.stop = catch_stop_signals();
	error = import_trace(&options, &result);
	if (error) {
		trace_file_undo(&file);
		return error;
	}
	notify(&terminal, result.lost ? NOTICE_WARNING : NOTICE_NOTE,
	       "imported %u thread%s over %s: %" PRIu64 " activation%s, %" PRIu64
	       " events lost, %s in %s",
	       result.threads, result.threads == 1 ? "" : "s",
	       text_duration((double)result.duration_ns).text, result.activations,
	       result.activations == 1 ? "" : "s", result.lost,
	       text_size((double)result.file_size).text, file.name);
	return NULL;
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(request_deinit)
	struct request request = { .import.notifier = &terminal, .output = "trace.bin" };
	struct error *error = parse(argc, argv, &request);

	return error ? terminal_usage(&import_command, error) : terminal_finish(import(&request));
}

const struct command import_command = {
	.name = "import",
	.summary = "read a trace from ftrace, trace-cmd, perf or Android",
	.help = help,
	.run = run,
};
