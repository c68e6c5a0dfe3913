// SPDX-License-Identifier: GPL-2.0-or-later
/* wlsynth trace */

#include <inttypes.h>

#include <sys/wait.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "cli/trace_file.h"
#include "core/text.h"
#include "tracer/record/flight_recorder.h"
#include "tracer/tracer.h"

static const char help[] =
	"Usage: wlsynth trace TARGET [OPTION...]\n"
	"\n"
	"Records when the target's threads run, what wakes them, and samples of their messages,\n"
	"locks and spinning. It ends at -d, at Ctrl-C or SIGTERM, or when the last target exits.\n"
	"It needs root, or CAP_BPF and CAP_PERFMON.\n"
	"\n"
	"Targets:\n"
	"  -p, --tgid N[,N...]   processes (also --pid)\n"
	"      --tid N[,N...]    threads, and the threads that they start\n"
	"      --cgroup PATH     a cgroup, v1 or v2, and those below it; / is the whole machine\n"
	"  -- COMMAND [ARG...]   a command to run, and its descendants\n"
	"\n"
	"Options:\n"
	"  -d, --duration TIME   stop after TIME, such as 30, 500ms or 2m; a command is sent SIGTERM\n"
	"  -o, --output FILE     write FILE, not trace.bin; an existing one becomes FILE.old\n"
	"      --children        also trace descendant processes, present and future\n"
	"      --backend NAME    auto (the default), tracepoint or kprobe\n"
	"      --on-signal       record only from each SIGUSR1 to the next SIGUSR2, sent to wlsynth;\n"
	"                        -d still counts from the start\n"
	"      --budget PERCENT  take no more than this of the threads' CPU time: record in windows,\n"
	"                        and detach between them\n"
	"\n"
	"To catch a rare stall:\n"
	"      --last TIME       keep only the last TIME, in memory, and write it at the end\n"
	"      --until-latency TIME\n"
	"                        stop soon after a traced thread has waited this long for a CPU\n"
	"\n"
	"To explain a workload in 'wlsynth report' (a replay needs none of these):\n"
	"      --syscalls        count and time each system call, and split user and kernel time;\n"
	"                        it adds about 0.3 us to a call\n"
	"      --stacks          where threads block and wake others; with --syscalls, where they call\n"
	"      --memory          allocations by stack, and kernel slab caches. Expensive: a malloc\n"
	"                        and free take about 15 us, a thousand times as long. It needs root\n";

enum {
	OPTION_TID = 256,
	OPTION_CGROUP,
	OPTION_CHILDREN,
	OPTION_BACKEND,
	OPTION_ON_SIGNAL,
	OPTION_SYSCALLS,
	OPTION_STACKS,
	OPTION_MEMORY,
	OPTION_LAST,
	OPTION_UNTIL_LATENCY,
	OPTION_BUDGET,
};

struct request {
	struct tracer_options tracer;
	bool has_target;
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

static struct error *parse_budget(const char *text, double *share)
{
	char *end;

	*share = strtod(text, &end) / 100;
	if (end == text || (*end && strcmp(end, "%") != 0) || !(*share > 0 && *share <= 1))
		return error_new("--budget takes a percentage above 0 and up to 100, not '%s'",
				 text);
	return NULL;
}

static struct error *check_extras(const struct extras *extras)
{
	bool explains = extras->captured & ~CAPTURE_USUAL;

	if (extras->last_ns && explains)
		return error_new(
			"--last cannot keep what --syscalls, --stacks and --memory record");
	if (extras->budget > 0 && explains)
		return error_new(
			"--budget cannot limit what --syscalls, --stacks and --memory cost");
	if (extras->budget > 0 && extras->on_signal)
		return error_new("--budget and --on-signal both choose the windows; give only one");
	return NULL;
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct request *request = context;
	struct target *target = &request->tracer.target;
	struct extras *extras = &request->tracer.extras;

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
	case OPTION_ON_SIGNAL:
		extras->on_signal = true;
		return NULL;
	case OPTION_SYSCALLS:
		extras->captured |= CAPTURE_SYSCALLS;
		return NULL;
	case OPTION_STACKS:
		extras->captured |= CAPTURE_STACKS;
		return NULL;
	case OPTION_MEMORY:
		extras->captured |= CAPTURE_MEMORY;
		return NULL;
	case OPTION_LAST:
		return parse_positive_time("--last", value, &extras->last_ns);
	case OPTION_UNTIL_LATENCY:
		return parse_positive_time("--until-latency", value, &extras->until_latency_ns);
	case OPTION_BUDGET:
		return parse_budget(value, &extras->budget);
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
		{ "on-signal", no_argument, NULL, OPTION_ON_SIGNAL },
		{ "syscalls", no_argument, NULL, OPTION_SYSCALLS },
		{ "stacks", no_argument, NULL, OPTION_STACKS },
		{ "memory", no_argument, NULL, OPTION_MEMORY },
		{ "last", required_argument, NULL, OPTION_LAST },
		{ "until-latency", required_argument, NULL, OPTION_UNTIL_LATENCY },
		{ "budget", required_argument, NULL, OPTION_BUDGET },
		{ "duration", required_argument, NULL, 'd' },
		{ "output", required_argument, NULL, 'o' },
		{ 0 },
	};

	TRY(options_parse(argc, argv, "+p:d:o:", options, handle_option, request));
	TRY(check_extras(&request->tracer.extras));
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

/* Only one run of the probes in many is timed, so a brief trace may have none. */
static char *describe_cost(const struct tracer_options *options, const struct tracer_result *result)
{
	bool probes_calls = options->extras.captured & (CAPTURE_SYSCALLS | CAPTURE_MEMORY);

	/* A flight recorder's cost is for more than its file holds. */
	if (!result->cost_ns || options->extras.last_ns)
		return must_strdup("");
	return must_printf("; it cost them about %s of CPU (%.1f%%)%s",
			   text_duration(result->cost_ns).text,
			   100 * MIN(ratio(result->cost_ns, result->run_ns), 1),
			   probes_calls ? ", apart from the probes on their calls" : "");
}

static void summarize(const struct tracer_options *options, const struct tracer_result *result)
{
	AUTO_FREE char *cost = describe_cost(options, result);

	notify(&terminal, result->lost ? NOTICE_WARNING : NOTICE_NOTE,
	       "traced %u thread%s for %s: %" PRIu64 " activation%s, %" PRIu64
	       " records lost, %s in %s%s",
	       result->threads, result->threads == 1 ? "" : "s",
	       text_duration(result->duration_ns).text, result->activations,
	       result->activations == 1 ? "" : "s", result->lost, text_size(result->file_size).text,
	       options->output_name, cost);
	if (options->extras.budget > 0 && !options->extras.last_ns &&
	    result->duration_ns < result->elapsed_ns * 9 / 10)
		notify(&terminal, NOTICE_NOTE,
		       "to keep to the budget, that is %" PRIu64
		       " window%s out of %s, joined end to end",
		       result->windows, result->windows == 1 ? "" : "s",
		       text_duration(result->elapsed_ns).text);
	if (result->ran_out_of_room)
		notify(&terminal, NOTICE_WARNING,
		       "that is less than --last: no more fits in %s of memory",
		       text_size(FLIGHT_MOST_BYTES).text);
	if (span_length(result->stall))
		notify(&terminal, NOTICE_NOTE,
		       "a thread waited %s for a CPU, %.3f s into the trace; 'wlsynth report --worst 1' says why",
		       text_duration(span_length(result->stall)).text, result->stall.from_ns / 1e9);
	else if (options->extras.until_latency_ns)
		notify(&terminal, NOTICE_NOTE, "no thread waited %s for a CPU",
		       text_duration(options->extras.until_latency_ns).text);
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
	CLEANUP(trace_file_deinit) struct trace_file file = { 0 };
	struct tracer_result result = { 0 };
	struct error *error;

	TRY(trace_file_init(&file, options.output_name));
	options.open_output = trace_file_open;
	options.output_context = &file;
	options.output_name = file.name;
	if (file.is_stdout)
		options.command_stdout = STDERR_FILENO;
	options.stop = catch_stop_signals();
	if (options.extras.on_signal)
		catch_window_signals();
	error = tracer_record(&options, &result);
	/* A trace that was cut short is still worth more than an empty one. */
	if (error && !result.activations)
		trace_file_undo(&file);
	if (error)
		return error;
	summarize(&options, &result);
	return judge_command(&options.target, &result);
}

static enum exit_status run(int argc, char **argv)
{
	struct request request = {
		.tracer = { .extras.captured = CAPTURE_USUAL,
			    .output_name = "trace.bin",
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
