// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>

#include "cli/run_verdict.h"
#include "cli/terminal.h"
#include "cli/verdict.h"
#include "core/text.h"
#include "replay/json_file.h"
#include "replay/result_file.h"

enum {
	OPT_HTML = OPT_AFTER_VERDICT,
	OPT_MAX_REGRESSION
};

static const struct option long_options[] = { VERDICT_OPTIONS,
					      { "html", no_argument, NULL, OPT_HTML },
					      { "max-regression", required_argument, NULL,
						OPT_MAX_REGRESSION },
					      { 0 } };

struct compare_options {
	struct verdict_options traces;
	struct run_verdict results;
	bool needs_traces;
};

static struct error *handle_option(void *context, int key, const char *value)
{
	struct compare_options *options = context;

	if (key == OPT_MAX_REGRESSION)
		return run_verdict_set_limit(&options->results, value);
	options->traces.html = options->results.html |= key == OPT_HTML;
	options->results.json |= key == OPT_JSON;
	options->needs_traces |= key != OPT_HTML && key != OPT_JSON;
	return key == OPT_HTML ? NULL : handle_verdict_option(&options->traces, key, value);
}

static struct error *observe_file(const char *path, struct span span,
				  struct observation *observation)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };

	TRY(workload_open(&workload, path, span, &terminal));
	TRY(workload_expect_activity(&workload));
	observe_workload(observation, &workload, workload.summary.span);
	return NULL;
}

static enum exit_status compare_traces(const struct verdict_options *options, char **paths)
{
	/* A page is passed on, so it names its files, but not their folders. */
	struct name_text names[2] = { text_name(basename(paths[0])),
				      text_name(basename(paths[1])) };
	bool uses_names = options->html && strcmp(names[0].text, names[1].text) != 0;
	struct observation sides[2] = { 0 };
	struct error *error = observe_file(paths[0], options->span, &sides[0])
				      ?: observe_file(paths[1], options->span, &sides[1]);
	enum exit_status status =
		error ? terminal_finish(error)
		      : give_verdict(options, sides,
				     (const char *const[]){ uses_names ? names[0].text : "A",
							    uses_names ? names[1].text : "B" });

	observation_deinit(&sides[0]);
	observation_deinit(&sides[1]);
	return status;
}

static enum exit_status compare_results(const struct run_verdict *verdict, char **paths)
{
	CLEANUP(result_deinit) struct result first = { 0 };
	CLEANUP(result_deinit) struct result second = { 0 };
	const char *names[2] = { basename(json_file_name(paths[0])),
				 basename(json_file_name(paths[1])) };
	bool uses_names = strcmp(names[0], names[1]) != 0;
	const char *const labels[2] = { uses_names ? names[0] : "A", uses_names ? names[1] : "B" };
	struct error *error = result_file_read(&first, paths[0]);

	error = error ?: result_file_read(&second, paths[1]);
	error = error ?: result_merge(&first, &second, labels, &terminal);
	return error ? terminal_finish(error) : run_verdict_give(verdict, &first, NULL);
}

static bool is_regular_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* A pipe cannot be looked into and then read again, so the other file or the options decide. */
static struct error *choose_kind(const struct compare_options *options, char **paths,
				 bool *are_results)
{
	bool are_pipes = !is_regular_file(paths[0]) && !is_regular_file(paths[1]);

	*are_results = (options->results.html && are_pipes && !options->needs_traces) ||
		       options->results.has_limit || json_file_recognise(paths[0]) ||
		       json_file_recognise(paths[1]);
	if (*are_results && options->needs_traces)
		return error_new("--from, --to and --max-error are for traces, not for results");
	return run_verdict_check(&options->results);
}

static enum exit_status run(int argc, char **argv)
{
	struct compare_options options = { .traces = VERDICT_DEFAULTS };
	struct error *error = options_parse(argc, argv, "", long_options, handle_option, &options);
	bool are_results = false;

	error = error ?: options_expect_operands(argc, argv, 2, 2, "two traces or two results");
	error = error ?: choose_kind(&options, argv + optind, &are_results);
	if (error)
		return terminal_usage(&compare_command, error);
	return are_results ? compare_results(&options.results, argv + optind)
			   : compare_traces(&options.traces, argv + optind);
}

const struct command compare_command = {
	.name = "compare",
	.summary = "show how two traces, or two results of run, differ",
	.help = "Usage: wlsynth compare TRACE TRACE [--from TIME] [--to TIME] [--max-error PERCENT]\n"
		"                                   [--json | --html]\n"
		"       wlsynth compare RESULT RESULT [--max-regression PERCENT] [--json | --html]\n"
		"\n"
		"Of two traces, it shows each group's CPU use, wake-ups, bursts and wake-up latency,\n"
		"and one overall error. That tells which groups waited longer or got less done.\n"
		"\n"
		"Of two results of 'wlsynth run --json', perhaps from two boots, it gives the change\n"
		"in throughput and p99 with a 95% interval. Of a program's result and its replay's,\n"
		"it shows whether the replay answers each setting as the program does.\n"
		"\n"
		"  --from TIME, --to TIME    use only this part of each trace; TIME is 30, 500ms or 2m\n"
		"  --max-error PERCENT       exit with status 3 if the traces' error is above this\n"
		"  --max-regression PERCENT  or if the second result is surely worse by more than this,\n"
		"                            and with 125 if it may be\n"
		"  --json                    for scripts\n"
		"  --html                    a page, with the latency distributions\n",
	.run = run,
};
