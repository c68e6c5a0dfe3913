// SPDX-License-Identifier: GPL-2.0-or-later
#include <limits.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/provenance_warnings.h"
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
	OPT_RT_APP,
	OPT_MAX_P99,
	OPT_SCORE,
	OPT_LOWER_IS_BETTER
};

#define COMMAND_TIMEOUT_NS (600 * NS_PER_S)
#define COMMAND_GRACE_NS (5 * NS_PER_S)

enum {
	DEFAULT_ROUNDS = 5 /* when there are settings to compare */
};

static const struct option long_options[] = {
	{ "duration", required_argument, NULL, 'd' },
	{ "output", required_argument, NULL, 'o' },
	{ "warm-up", required_argument, NULL, OPT_WARM_UP },
	{ "repeat", required_argument, NULL, OPT_REPEAT },
	{ "max-regression", required_argument, NULL, OPT_MAX_REGRESSION },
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
	{ "quota", required_argument, NULL, OPT_QUOTA },
	{ "settings", required_argument, NULL, OPT_SETTINGS },
	{ "group", required_argument, NULL, OPT_GROUP },
	{ "max-p99", required_argument, NULL, OPT_MAX_P99 },
	{ "score", required_argument, NULL, OPT_SCORE },
	{ "lower-is-better", no_argument, NULL, OPT_LOWER_IS_BETTER },
	{ 0 }
};

struct run_options {
	const char *path;
	bool has_duration, has_warm_up;
	regex_t score;
	struct experiment experiment;
	typed_settings typed;
	struct run_verdict verdict;
};

static void run_options_deinit(struct run_options *options)
{
	settings_deinit(&options->typed, &options->experiment);
	if (options->experiment.play.program.score)
		regfree(&options->score);
}

/* People who know Perl's or Python's expressions write \d, which POSIX's lack. */
static struct error *parse_score(struct run_options *options, const char *text)
{
	struct text_buffer posix;
	AUTO_FREE char *pattern = NULL;
	bool is_in_brackets = false;
	char fault[128];
	int code;

	if (options->experiment.play.program.score)
		return error_new("--score is given twice");
	text_buffer_open(&posix);
	for (const char *at = text; *at; at++) {
		is_in_brackets = *at == '[' || (is_in_brackets && *at != ']');
		if (*at == '\\' && at[1] == 'd')
			fputs(is_in_brackets ? "0-9" : "[0-9]", posix.out);
		else
			fprintf(posix.out, "%.*s", 1 + (*at == '\\'), at);
		at += *at == '\\' && at[1];
	}
	pattern = text_buffer_take(&posix);
	code = regcomp(&options->score, pattern, REG_EXTENDED);
	if (!code) {
		options->experiment.play.program.score = &options->score;
		return NULL;
	}
	regerror(code, &options->score, fault, sizeof(fault));
	return error_new("--score takes an extended regular expression, and '%s' is none: %s", text,
			 fault);
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct run_options *options = context;
	int64_t rounds;

	switch (key) {
	case 'd':
		options->has_duration = true;
		return parse_positive_time("-d", value, &options->experiment.play.duration_ns);
	case 'o':
		options->verdict.output = value;
		return NULL;
	case OPT_WARM_UP:
		options->has_warm_up = true;
		return parse_time("--warm-up", value, &options->experiment.play.warm_up_ns);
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
		options->experiment.play.rtapp = value;
		return NULL;
	case OPT_MAX_P99:
		return parse_positive_time("--max-p99", value, &options->experiment.max_p99_ns);
	case OPT_SCORE:
		return parse_score(options, value);
	case OPT_LOWER_IS_BETTER:
		options->experiment.play.program.lower_is_better = true;
		return NULL;
	default:
		return settings_handle_option(&options->typed, key, value);
	}
}

/* A command decides for itself how long it runs, so -d only limits that. */
static struct error *take_command(int argc, char **argv, struct run_options *options)
{
	struct play_options *play = &options->experiment.play;

	TRY(options_expect_operands(argc, argv, 1, INT_MAX, "a command after --"));
	if (options->has_warm_up || options->experiment.max_p99_ns)
		return error_new("--warm-up and --max-p99 are for a file, not for a command");
	play->program.argv = argv + optind;
	play->program.timeout_ns = options->has_duration ? COMMAND_GRACE_NS + 2 * play->duration_ns
							 : COMMAND_TIMEOUT_NS;
	play->duration_ns = play->warm_up_ns = 0;
	return NULL;
}

static struct error *take_file(int argc, char **argv, struct run_options *options)
{
	if (options->experiment.play.program.lower_is_better || argc - optind > 1 ||
	    (optind < argc && strcmp(argv[optind - 1], "--") == 0 &&
	     access(argv[optind], F_OK) < 0))
		return error_new("name one file; or a command after --, with --score");
	TRY(options_expect_operands(argc, argv, 1, 1, "an rt-app file"));
	options->path = argv[optind];
	return NULL;
}

static struct error *parse(int argc, char **argv, struct run_options *options)
{
	struct experiment *experiment = &options->experiment;

	TRY(options_parse(argc, argv, "d:o:", long_options, handle_option, options));
	TRY(experiment->play.program.score ? take_command(argc, argv, options)
					   : take_file(argc, argv, options));
	TRY(run_verdict_check(&options->verdict));
	TRY(settings_expand(&options->typed, experiment));
	if (experiment->max_p99_ns && experiment->settings.len > options->typed.len)
		return error_new(
			"--max-p99 searches for the load, so --load takes only the first to try");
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
	struct play_options *play = &options->experiment.play;
	int64_t usable_ns = pass_ns - pass_ns / 10;
	int64_t warm_up_ns = options->has_warm_up ? play->warm_up_ns : pass_ns / 10;

	if (options->has_duration || warm_up_ns >= usable_ns ||
	    play->warm_up_ns + play->duration_ns <= usable_ns)
		return;
	play->warm_up_ns = warm_up_ns;
	play->duration_ns = usable_ns - warm_up_ns;
	notify(&terminal, NOTICE_NOTE, "%s plays once, for %s, so %s are scored after %s",
	       play->file->name, text_duration(pass_ns).text, text_duration(play->duration_ns).text,
	       text_duration(warm_up_ns).text);
}

static struct error *measure(struct run_options *options, struct result *result)
{
	struct play_options *play = &options->experiment.play;
	CLEANUP(app_file_deinit) struct app_file file = { 0 };
	struct error *error;

	TRY(output_check(options->verdict.output, options->path ?: ""));
	TRY(settings_read_files(&options->typed, &options->experiment));
	if (options->path) {
		TRY(app_file_read(&file, options->path));
		play->file = &file;
		fit_to_window(options, app_file_single_pass_ns(&file));
	}
	play->stop = catch_stop_signals();
	catch_hangup();
	error = experiment_run(&options->experiment, result);
	release_stop_signals();
	play->file = NULL;
	if (error || !options->path)
		return error;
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
	struct run_options options = { .experiment.play = { .rtapp = "rt-app",
							    .warm_up_ns = NS_PER_S,
							    .duration_ns = 5 * NS_PER_S,
							    .command_output_fd = STDERR_FILENO,
							    .notifier = &terminal } };
	CLEANUP(result_deinit) struct result result = { 0 };
	struct error *error = parse(argc, argv, &options);

	if (error)
		return terminal_usage(&run_command, error);
	error = measure(&options, &result);
	return run_verdict_give(&options.verdict, &result, error);
}

const struct command run_command = {
	.name = "run",
	.summary = "score a replay, or the real program, under scheduler settings",
	.help = "Usage: wlsynth run APP [OPTION...] [SETTING...]\n"
		"       wlsynth run [OPTION...] --score REGEX [SETTING...] -- COMMAND [ARG...]\n"
		"\n"
		"Plays an rt-app file or a C file, and shows its throughput and latency. With several\n"
		"settings it plays rounds in shuffled order, gives each change from the first with a\n"
		"95% interval, and says why. It needs no root. A C file is compiled and run, so read\n"
		"a stranger's first.\n"
		"\n"
		"    wlsynth run app.json --setting base --setting batch --policy batch\n"
		"\n"
		"  -d, --duration TIME       score this long; TIME is 30, 500ms or 2m (default 5).\n"
		"                            A command has hung after twice this and 5 s (default 10m)\n"
		"  --warm-up TIME            play this long before that (default 1)\n"
		"  --repeat N                rounds of each setting (default 5, or 1 if it is alone)\n"
		"  --max-regression PERCENT  exit with status 3 if throughput or p99 is surely worse\n"
		"                            by more than this, and with 125 if it may be\n"
		"  --max-p99 TIME            find the highest load that keeps this p99\n"
		"  --score REGEX             the command's score is the last match of its first group\n"
		"  --lower-is-better         that score is a latency or a time\n"
		"  --json, --html            for scripts and 'wlsynth compare', or for a browser\n"
		"  -o, --output FILE         write FILE, not standard output\n"
		"  --rt-app PATH             the rt-app to use\n"
		"\n"
		"Settings:\n"
		"  --setting NAME            open a setting; the options below belong to it\n"
		"  --policy POLICY           other, batch, idle, fifo or rr\n"
		"  --nice N                  from -20 to 19\n"
		"  --slice TIME              from 100us to 100ms; needs Linux 6.12\n"
		"  --cpus LIST               keep the threads on these CPUs, such as 0-3,8\n"
		"  --group NAME              hold those four, where they follow, to this group\n"
		"  --settings FILE           take them from a file, as 'wlsynth advise' writes\n"
		"  --quota PERCENT           of one CPU, in a cgroup of its own; needs root\n"
		"  --load X[,X...]           make arrivals come X times as often; several are a sweep\n"
		"  --beside COMMAND          keep this running during each round\n"
		"  --before COMMAND          run this before each round\n"
		"  --after COMMAND           and this after it, even on a failure or a signal\n",
	.run = run,
};
