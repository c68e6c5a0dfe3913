// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/report/report.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/terminal.h"

struct report_options {
	const char *output;
	struct span span;
	void (*print)(FILE *out, const struct workload *workload);
};

enum {
	OPT_JSON = OPT_FIRST_OWN,
	OPT_DOT
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "dot", no_argument, NULL, OPT_DOT },
	SPAN_OPTIONS,
	{ 0 },
};

static struct error *handle_option(void *context, int key, const char *value)
{
	struct report_options *options = context;

	switch (key) {
	case 'o':
		options->output = value;
		return NULL;
	case OPT_JSON:
	case OPT_DOT:
		if (options->print != report_text)
			return error_new("give only one of --json and --dot");
		options->print = key == OPT_JSON ? report_json : report_dot;
		return NULL;
	default:
		return parse_span_option(key, value, &options->span);
	}
}

static struct error *report(const char *path, const struct report_options *options)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	CLEANUP(output_deinit) struct output output = { 0 };

	TRY(output_check(options->output, path));
	TRY(workload_open(&workload, path, options->span, &terminal));
	TRY(output_open(&output, options->output));
	options->print(output.stream, &workload);
	return output_commit(&output);
}

static enum exit_status run(int argc, char **argv)
{
	struct report_options options = { .span = WHOLE_TRACE, .print = report_text };
	struct error *error = options_parse(argc, argv, "o:", long_options, handle_option, &options)
				      ?: options_expect_operands(argc, argv, 1, 1, "a trace");

	if (error)
		return terminal_usage(&report_command, error);
	return terminal_finish(report(argv[optind], &options));
}

const struct command report_command = {
	.name = "report",
	.summary = "show a trace's threads, groups and wake-ups",
	.help = "Usage: wlsynth report TRACE [--json | --dot] [--from TIME] [--to TIME] [-o FILE]\n"
		"\n"
		"Shows where each thread's time went, the groups that the threads form, and which\n"
		"group wakes which. A TRACE of - is standard input.\n"
		"\n"
		"  --json             for scripts; times are nanoseconds\n"
		"  --dot              the wake graph, for Graphviz: ... --dot | dot -Tsvg\n"
		"  --from TIME        leave out what came before; TIME is 30, 0.5, 500ms or 2m\n"
		"  --to TIME          leave out what came after; both count from the trace's start\n"
		"  -o, --output FILE  write to FILE, not to standard output\n",
	.run = run,
};
