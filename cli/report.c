// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "report/html/html.h"
#include "report/perfetto/perfetto.h"
#include "report/report.h"

typedef void printer(FILE *out, struct workload *workload);

struct report_options {
	const char *output;
	struct span span;
	struct network_hints hints;
	printer *print;
	int64_t worst; /* 0 unless given */
};

enum {
	OPT_JSON = OPT_FIRST_OWN,
	OPT_DOT,
	OPT_HTML,
	OPT_PERFETTO,
	OPT_WORST,
};

enum {
	MOST_WORST = 10000
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "dot", no_argument, NULL, OPT_DOT },
	{ "html", no_argument, NULL, OPT_HTML },
	{ "perfetto", no_argument, NULL, OPT_PERFETTO },
	{ "worst", required_argument, NULL, OPT_WORST },
	SPAN_OPTIONS,
	UNIT_OPTIONS,
	{ 0 },
};

static struct error *choose_form(struct report_options *options, printer *print)
{
	if (options->print != report_text)
		return error_new("give only one of --json, --dot, --html and --perfetto");
	options->print = print;
	return NULL;
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct report_options *options = context;

	switch (key) {
	case 'o':
		options->output = value;
		return NULL;
	case OPT_JSON:
		return choose_form(options, report_json);
	case OPT_DOT:
		return choose_form(options, report_dot);
	case OPT_HTML:
		return choose_form(options, report_html);
	case OPT_PERFETTO:
		return choose_form(options, report_perfetto);
	case OPT_WORST:
		return parse_integer("--worst", value, 1, MOST_WORST, &options->worst);
	case OPT_UNIT:
	case OPT_LOOP:
		return parse_unit_option(key, value, &options->hints);
	default:
		return parse_span_option(key, value, &options->span);
	}
}

static struct error *report(const char *path, const struct report_options *options)
{
	CLEANUP(workload_deinit) struct workload workload = { .hints = options->hints };
	CLEANUP(output_deinit) struct output output = { 0 };

	TRY(output_check(options->output, path));
	TRY(workload_open(&workload, path, options->span, &terminal));
	TRY(output_open(&output, options->output));
	if (options->print == report_perfetto && isatty(fileno(output.stream)))
		return error_new("a Perfetto trace is not text; name a file with -o");
	if (options->worst && !(workload.trace.machine.captured & CAPTURE_INTERVALS))
		notify(&terminal, NOTICE_NOTE,
		       "%s is from an earlier wlsynth, which did not record what untraced tasks ran",
		       workload.trace.name);
	if (!options->worst)
		options->print(output.stream, &workload);
	else if (options->print == report_html)
		report_worst_html(output.stream, &workload, options->worst);
	else if (options->print == report_json)
		report_worst_json(output.stream, &workload, options->worst);
	else
		report_worst_text(output.stream, &workload, options->worst,
				  (const char *const[]){ "--from", "--to" });
	return output_commit(&output);
}

static enum exit_status run(int argc, char **argv)
{
	struct report_options options = { .span = WHOLE_TRACE, .print = report_text };
	struct error *error = options_parse(argc, argv, "o:", long_options, handle_option, &options)
				      ?: options_expect_operands(argc, argv, 1, 1, "a trace");

	if (!error && options.worst &&
	    (options.print == report_dot || options.print == report_perfetto))
		error = error_new("--worst goes with the text, --json or --html");
	if (error)
		return terminal_usage(&report_command, error);
	return terminal_finish(report(argv[optind], &options));
}

const struct command report_command = {
	.name = "report",
	.summary = "show a trace's threads, groups and wake-ups",
	.help = "Usage: wlsynth report TRACE [--json | --dot | --html | --perfetto] [OPTION...]\n"
		"\n"
		"Shows where each thread's time went, the groups that the threads form, and which\n"
		"group wakes or delays which; also system calls, stacks and memory, if they were traced.\n"
		"A TRACE of - is standard input.\n"
		"\n"
		"  --json             for scripts; times are nanoseconds\n"
		"  --dot              the wake graph, for Graphviz: ... --dot | dot -Tsvg\n"
		"  --html             one page for a browser, with a timeline; it needs no network\n"
		"  --perfetto         thread states and wake-ups, for ui.perfetto.dev\n"
		"  --worst N          the N longest waits for a CPU and the N slowest requests: when,\n"
		"                     who ran instead, and what led to them\n"
		"  --from TIME        leave out what came before; TIME is 30, 0.5, 500ms or 2m\n"
		"  --to TIME          leave out what came after; both count from the trace's start\n"
		"  --unit GROUP       count this group's messages or activations as the unit of work\n"
		"  --loop open|closed whether units keep their times, or wait for the last to end\n"
		"  -o, --output FILE  write to FILE, not to standard output\n",
	.run = run,
};
