// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/terminal.h"
#include "cli/verdict.h"

static const struct option long_options[] = { VERDICT_OPTIONS, { 0 } };

static struct error *observe_file(const char *path, struct span span,
				  struct observation *observation)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };

	TRY(workload_open(&workload, path, span, &terminal));
	TRY(workload_expect_activity(&workload));
	observe_workload(observation, &workload, workload.summary.span);
	return NULL;
}

static enum exit_status run(int argc, char **argv)
{
	struct verdict_options options = VERDICT_DEFAULTS;
	struct observation sides[2] = { 0 };
	enum exit_status status;
	struct error *error =
		options_parse(argc, argv, "", long_options, handle_verdict_option, &options)
			?: options_expect_operands(argc, argv, 2, 2, "two traces");

	if (error)
		return terminal_usage(&compare_command, error);
	error = observe_file(argv[optind], options.span, &sides[0])
			?: observe_file(argv[optind + 1], options.span, &sides[1]);
	status = error ? terminal_finish(error)
		       : give_verdict(&options, sides, (const char *const[]){ "A", "B" });
	observation_deinit(&sides[0]);
	observation_deinit(&sides[1]);
	return status;
}

const struct command compare_command = {
	.name = "compare",
	.summary = "show how two traces differ, group by group",
	.help = "Usage: wlsynth compare A B [--from TIME] [--to TIME] [--max-error PERCENT] [--json]\n"
		"\n"
		"Shows each group's CPU use, wake-ups, bursts and wake-up latency in two traces, and\n"
		"one overall error. Trace one replay under two kernels or settings, and this tells\n"
		"which groups waited longer or got less done.\n"
		"\n"
		"  --from TIME, --to TIME  use only this part of each trace; TIME is 30, 500ms or 2m\n"
		"  --max-error PERCENT     exit with status 3 if the error is above this\n"
		"  --json                  for scripts\n",
	.run = run,
};
