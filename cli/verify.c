// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/record.h"
#include "cli/target.h"
#include "cli/terminal.h"
#include "cli/verdict.h"
#include "emit/caveats.h"

struct verify_options {
	struct verdict_options verdict;
	struct target_wishes wishes;
};

enum {
	OPT_RT_APP = OPT_AFTER_VERDICT
};

static const struct option long_options[] = {
	{ "rt-app", required_argument, NULL, OPT_RT_APP },
	VERDICT_OPTIONS,
	{ 0 },
};

static struct error *handle_option(void *context, int key, const char *value)
{
	struct verify_options *options = context;

	if (key != OPT_RT_APP)
		return handle_verdict_option(&options->verdict, key, value);
	options->wishes.program = value;
	return NULL;
}

/* Plays what `wlsynth emit` would write. */
static struct error *try_default(const struct tester *tester, struct workload *workload,
				 struct observation *replay)
{
	struct target_wishes wishes = { tester->program, .auto_calibration = true,
					.plays_here = true };
	struct emit_options options = emit_defaults();
	CLEANUP(emitted_deinit) struct emitted emitted = { 0 };

	TRY(settle_target(&wishes, workload, &options, &terminal));
	TRY(emit(&emitted, workload, &options));
	notify_caveats(&emitted, workload, &options, &terminal);
	notify(&terminal, NOTICE_PROGRESS, "replaying for %d s", options.settings.duration_s);
	return try_text(tester, emitted.text, replay);
}

static struct error *verify(const char *path, const char *app, const struct verify_options *options,
			    struct observation sides[2])
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	struct tester tester = { target_program(&options->wishes), record_command,
				 &workload.grouping, &terminal };

	TRY(workload_open(&workload, path, options->verdict.span, &terminal));
	TRY(workload_expect_activity(&workload));
	observe_workload(&sides[0], &workload, workload.summary.span);
	TRY(check_can_record());
	if (!app)
		return try_default(&tester, &workload, &sides[1]);
	notify(&terminal, NOTICE_PROGRESS, "replaying %s", app);
	return try_file(&tester, app, span_length(workload.summary.span), &sides[1]);
}

static enum exit_status run(int argc, char **argv)
{
	struct verify_options options = { .verdict = VERDICT_DEFAULTS };
	struct observation sides[2] = { 0 };
	enum exit_status status;
	struct error *error = options_parse(argc, argv, "", long_options, handle_option, &options)
				      ?: options_expect_operands(argc, argv, 1, 2, "a trace");

	if (error)
		return terminal_usage(&verify_command, error);
	error = verify(argv[optind], argv[optind + 1], &options, sides);
	notify(&terminal, NOTICE_PROGRESS, "%s", "");
	status = error ? terminal_finish(error)
		       : give_verdict(&options.verdict, sides,
				      (const char *const[]){ "original", "replay" });
	observation_deinit(&sides[0]);
	observation_deinit(&sides[1]);
	return status;
}

const struct command verify_command = {
	.name = "verify",
	.summary = "replay a trace, and show how near the replay comes",
	.help = "Usage: wlsynth verify TRACE [APP.json] [OPTION...]\n"
		"\n"
		"Runs APP.json, or what 'wlsynth emit TRACE' would write, in rt-app and traces it.\n"
		"Shows the original beside the replay for each group, and one overall error; a program\n"
		"differs from its own next few seconds by 2 to 8%. It needs the right to trace, and an\n"
		"otherwise idle machine. APP may also be a C file of emit's, which is compiled and run.\n"
		"\n"
		"  --max-error PERCENT     exit with status 3 if the error is above this\n"
		"  --json                  for scripts\n"
		"  --from TIME, --to TIME  use only this part of TRACE; TIME is 30, 500ms or 2m\n"
		"  --rt-app PATH           the rt-app to run\n",
	.run = run,
};
