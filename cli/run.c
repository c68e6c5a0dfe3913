// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "cli/made_warnings.h"
#include "cli/output.h"
#include "cli/run_settings.h"
#include "cli/run_verdict.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "core/text.h"

enum {
	OPT_WARM_UP = OPT_AFTER_SETTINGS,
	OPT_REPEAT,
	OPT_MAX_REGRESSION,
	OPT_AS_JSON,
	OPT_AS_HTML,
	OPT_RT_APP
};

enum {
	DEFAULT_ROUNDS = 5 /* when there are settings to compare */
};

static const struct option long_options[] = { { "duration", required_argument, NULL, 'd' },
					      { "output", required_argument, NULL, 'o' },
					      { "warm-up", required_argument, NULL, OPT_WARM_UP },
					      { "repeat", required_argument, NULL, OPT_REPEAT },
					      { "max-regression", required_argument, NULL,
						OPT_MAX_REGRESSION },
					      { "json", no_argument, NULL, OPT_AS_JSON },
					      { "html", no_argument, NULL, OPT_AS_HTML },
					      { "rt-app", required_argument, NULL, OPT_RT_APP },
					      { "setting", required_argument, NULL, OPT_SETTING },
					      { "policy", required_argument, NULL, OPT_POLICY },
					      { "nice", required_argument, NULL, OPT_NICE },
					      { "slice", required_argument, NULL, OPT_SLICE },
					      { "cpus", required_argument, NULL, OPT_CPUS },
					      { "load", required_argument, NULL, OPT_LOAD },
					      { "beside", required_argument, NULL, OPT_BESIDE },
					      { "before", required_argument, NULL, OPT_BEFORE },
					      { "after", required_argument, NULL, OPT_AFTER },
					      { 0 } };

struct run_options {
	const char *path;
	bool has_duration, has_warm_up;
	struct experiment experiment;
	typed_settings typed;
	struct run_verdict verdict;
};

static void run_options_deinit(struct run_options *options)
{
	settings_deinit(&options->typed, &options->experiment);
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct run_options *options = context;
	int64_t rounds;

	switch (key) {
	case 'd':
		options->has_duration = true;
		return parse_positive_time("-d", value, &options->experiment.duration_ns);
	case 'o':
		options->verdict.output = value;
		return NULL;
	case OPT_WARM_UP:
		options->has_warm_up = true;
		return parse_time("--warm-up", value, &options->experiment.warm_up_ns);
	case OPT_REPEAT:
		TRY(parse_integer("--repeat", value, 1, MOST_ROUNDS, &rounds));
		options->experiment.rounds = rounds;
		return NULL;
	case OPT_MAX_REGRESSION:
		return run_verdict_set_limit(&options->verdict, value);
	case OPT_AS_JSON:
		options->verdict.json = true;
		return NULL;
	case OPT_AS_HTML:
		options->verdict.html = true;
		return NULL;
	case OPT_RT_APP:
		options->experiment.program = value;
		return NULL;
	default:
		return settings_handle_option(&options->typed, key, value);
	}
}

static struct error *parse(int argc, char **argv, struct run_options *options)
{
	struct experiment *experiment = &options->experiment;

	TRY(options_parse(argc, argv, "d:o:", long_options, handle_option, options));
	TRY(options_expect_operands(argc, argv, 1, 1, "an rt-app file"));
	TRY(run_verdict_check(&options->verdict));
	TRY(settings_expand(&options->typed, experiment));
	options->path = argv[optind];
	if (!experiment->rounds)
		experiment->rounds = experiment->settings.len > 1 ? DEFAULT_ROUNDS : 1;
	if (options->verdict.has_limit && (experiment->settings.len < 2 || experiment->rounds < 2))
		return error_new("--max-regression needs two settings, and --repeat 2 or more");
	return NULL;
}

/* A file that plays its window once may be shorter than the defaults, and may end a little early.
 */
static void fit_to_window(struct run_options *options, int64_t pass_ns)
{
	struct experiment *experiment = &options->experiment;
	int64_t usable_ns = pass_ns - pass_ns / 10;
	int64_t warm_up_ns = options->has_warm_up ? experiment->warm_up_ns : pass_ns / 10;

	if (options->has_duration || warm_up_ns >= usable_ns ||
	    experiment->warm_up_ns + experiment->duration_ns <= usable_ns)
		return;
	experiment->warm_up_ns = warm_up_ns;
	experiment->duration_ns = usable_ns - warm_up_ns;
	notify(&terminal, NOTICE_NOTE, "%s plays once, for %s, so %s are scored after %s",
	       experiment->file->name, text_duration(pass_ns).text,
	       text_duration(experiment->duration_ns).text, text_duration(warm_up_ns).text);
}

static struct error *measure(struct run_options *options, struct result *result)
{
	struct experiment *experiment = &options->experiment;
	CLEANUP(app_file_deinit) struct app_file file = { 0 };
	struct error *error;

	TRY(output_check(options->verdict.output, options->path));
	TRY(app_file_read(&file, options->path));
	experiment->file = &file;
	fit_to_window(options, app_file_single_pass_ns(&file));
	experiment->stop = catch_stop_signals();
	catch_hangup();
	error = experiment_run(experiment, result);
	release_stop_signals();
	experiment->file = NULL;
	TRY(error);
	warn_of_other_cpus(&file, NULL);
	if (result->traced_per_s)
		warn_of_what_ifs(
			&file,
			"it is not the program as traced, and need not reach the traced rate");
	return NULL;
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(run_options_deinit)
	struct run_options options = { .experiment = { .program = "rt-app",
						       .warm_up_ns = NS_PER_S,
						       .duration_ns = 5 * NS_PER_S,
						       .command_output_fd = STDERR_FILENO,
						       .notifier = &terminal } };
	CLEANUP(result_deinit) struct result result = { 0 };
	struct error *error = parse(argc, argv, &options);

	if (error)
		return terminal_usage(&run_command, error);
	error = measure(&options, &result);
	return error ? terminal_finish(error) : run_verdict_give(&options.verdict, &result);
}

const struct command run_command = {
	.name = "run",
	.summary = "play an rt-app file, and score its throughput and latency",
	.help = "Usage: wlsynth run APP.json [OPTION...] [SETTING...]\n"
		"\n"
		"Plays the file in rt-app, and shows its throughput and latency. With several\n"
		"settings it plays rounds in shuffled order, and gives each change from the first\n"
		"with a 95% interval. It needs no trace and no root. A C file is compiled and run,\n"
		"so read a stranger's first.\n"
		"\n"
		"    wlsynth run app.json --setting base --setting batch --policy batch\n"
		"\n"
		"  -d, --duration TIME       score this long; TIME is 30, 500ms or 2m (default 5)\n"
		"  --warm-up TIME            play this long before that (default 1)\n"
		"  --repeat N                rounds of each setting (default 5, or 1 if it is alone)\n"
		"  --max-regression PERCENT  exit with status 3 if throughput or p99 is surely worse\n"
		"                            by more than this\n"
		"  --json, --html            for scripts and 'wlsynth compare', or for a browser\n"
		"  -o, --output FILE         write FILE, not standard output\n"
		"  --rt-app PATH             the rt-app to use\n"
		"\n"
		"Settings:\n"
		"  --setting NAME            open a setting; the options below belong to it\n"
		"  --policy POLICY           other, batch, idle, fifo or rr\n"
		"  --nice N                  from -20 to 19\n"
		"  --slice TIME              from 100us to 100ms; needs Linux 6.12\n"
		"  --cpus LIST               keep the replay on these CPUs, such as 0-3,8\n"
		"  --load X[,X...]           make arrivals come X times as often; several are a sweep\n"
		"  --beside COMMAND          keep this running during each round\n"
		"  --before COMMAND          run this before each round\n"
		"  --after COMMAND           and this after it, even on a failure or Ctrl-C\n",
	.run = run,
};
