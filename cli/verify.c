// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/original.h"
#include "cli/provenance_warnings.h"
#include "cli/record.h"
#include "cli/target.h"
#include "cli/terminal.h"
#include "cli/trial.h"
#include "cli/verdict.h"
#include "emit/caveats.h"
#include "replay/herds.h"
#include "report/comparison.h"

struct verify_options {
	struct verdict_options verdict;
	struct target_wishes wishes;
	bool has_span;
	const char *trace, *app; /* the second may be NULL */
};

struct verification {
	struct app_file file;
	struct original original;
	struct observation sides[2];
	struct replay_checks checks;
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

	options->has_span |= key == OPT_FROM || key == OPT_TO;
	if (key != OPT_RT_APP)
		return handle_verdict_option(&options->verdict, key, value);
	options->wishes.program = value;
	return NULL;
}

static struct error *parse(int argc, char **argv, struct verify_options *options)
{
	TRY(options_parse(argc, argv, "", long_options, handle_option, options));
	TRY(options_expect_operands(argc, argv, 1, 2, "a trace"));
	options->trace = argv[optind];
	options->app = argv[optind + 1];
	if (options->app && strcmp(options->app, "-") == 0 && strcmp(options->trace, "-") == 0)
		return error_new("only one of the trace and the file can be standard input");
	return NULL;
}

static void verification_deinit(struct verification *verification)
{
	app_file_deinit(&verification->file);
	original_deinit(&verification->original);
	observation_deinit(&verification->sides[0]);
	observation_deinit(&verification->sides[1]);
	vec_free(&verification->checks.herds);
}

/* What `wlsynth emit` would write. */
static struct error *emit_default(const char *program, struct workload *workload,
				  struct app_file *file, double *ns_per_loop)
{
	struct target_wishes wishes = { program, .auto_calibration = true, .plays_here = true };
	struct emit_options options = emit_defaults();
	CLEANUP(emitted_deinit) struct emitted emitted = { 0 };

	TRY(settle_target(&wishes, workload, &options, &terminal));
	TRY(emit(&emitted, workload, &options));
	notify_caveats(&emitted, workload, &options, &terminal);
	*ns_per_loop = options.settings.calibration.true_ns_per_loop;
	return app_file_parse(file, emitted.text, "the file");
}

static void find_herds_within(int64_t interval_ns, struct workload *original,
			      struct workload *replay, const uint32_t *played,
			      struct replay_checks *checks)
{
	uint32_t groups = original->grouping.groups.len, all = replay->grouping.groups.len;
	AUTO_FREE uint32_t *before = herd_sizes(&original->trace, original->summary.span,
						interval_ns, original->grouping.group_of, groups);
	AUTO_FREE uint32_t *after =
		herd_sizes(&replay->trace, replay->summary.span, interval_ns, played, groups);
	AUTO_FREE uint32_t *with_unpaired = NULL;

	for (uint32_t i = 0; i < groups; i++) {
		if (herd_is_new(before[i], after[i], interval_ns))
			vec_push(&checks->herds, { original->grouping.groups.at[i].name, before[i],
						   after[i], interval_ns });
	}
	if (checks->herds.len)
		return;
	with_unpaired = herd_sizes(&replay->trace, replay->summary.span, interval_ns,
				   replay->grouping.group_of, all);
	if (herd_is_new(before[groups], with_unpaired[all], interval_ns))
		vec_push(&checks->herds, { NULL, before[groups], with_unpaired[all], interval_ns });
}

/* A herd of relative sleeps spreads out over the time that it takes to run. */
static void find_herds(struct workload *original, struct workload *replay, const uint32_t *played,
		       struct replay_checks *checks)
{
	static const int64_t intervals_ns[] = { NS_PER_MS, 16 * NS_PER_MS };

	for (size_t i = 0; i < ARRAY_SIZE(intervals_ns) && !checks->herds.len; i++)
		find_herds_within(intervals_ns[i], original, replay, played, checks);
}

static struct error *replay_file(const char *program, struct verification *verification)
{
	struct workload *original = verification->original.compared;
	CLEANUP(workload_deinit) struct workload replay = { 0 };
	const struct trial trial = { program, &verification->file, &original->summary };
	AUTO_FREE uint32_t *played = NULL;

	TRY(trial_play(&trial, &replay, &verification->checks.conditions));
	played = NEW(uint32_t, replay.trace.threads.len);
	observe_workload(&verification->sides[0], original, original->summary.span);
	original_observe_replay(&verification->original, &verification->file, &replay,
				&verification->sides[1], played);
	find_herds(original, &replay, played, &verification->checks);
	return trial_score(&trial, span_length(replay.summary.span), &verification->sides[1].work);
}

/* rt-app plays files that `run` cannot score, so it has the last word on them. */
static void warn_of_typos(const struct app_file *file)
{
	CLEANUP(app_deinit) struct app app = { 0 };
	struct error *fault = app_file_interpret(file, &app);

	if (fault && app.place.depth)
		notify(&terminal, NOTICE_WARNING, "%s", fault->message);
	error_free(fault);
	app_file_warn(file, &app, &terminal);
}

static struct error *verify(const struct verify_options *options, struct verification *verification)
{
	const char *program = target_program(&options->wishes);
	struct original *original = &verification->original;
	struct app_file *file = &verification->file;
	double timed_ns = 0;

	if (options->app)
		TRY(app_file_read(file, options->app));
	TRY(original_open(original, options->trace, options->app ? file : NULL,
			  options->has_span ? &options->verdict.span : NULL));
	TRY(workload_expect_activity(original->compared));
	TRY(check_can_record());
	if (!options->app) {
		TRY(emit_default(program, original->compared, file, &timed_ns));
		original->provenance_groups = &original->compared->grouping;
	} else if (json_member(file->root, "tasks", json_type_object)) {
		warn_of_typos(file);
	}
	TRY(replay_file(program, verification));
	if (options->app)
		original_explain(original, file);
	else
		verification->checks.conditions.assumed_ns = timed_ns;
	warn_of_other_cpus(file, &original->compared->trace.machine);
	warn_of_other_kernel(file, &original->compared->trace.machine);
	warn_of_what_ifs(
		file,
		"it is meant to differ from the trace, and the error is no fault of the file");
	return NULL;
}

/* A file that marks no unit, or another one, has no rate to be judged by. */
static enum exit_status judge_rate(const struct verdict_options *options,
				   const struct verification *verification)
{
	const struct work_outcome *traced = &verification->sides[0].work,
				  *played = &verification->sides[1].work;
	double percent = 100 * relative_gap(traced->per_s, played->per_s);
	bool is_comparable = *played->unit ? strcmp(traced->unit, played->unit) == 0
					   : verification->original.provenance_groups != NULL;

	if (!is_comparable || percent <= 2 * options->max_error)
		return STATUS_DONE;
	terminal_finish(error_new(
		"the replay does %.1f %s/s and the program did %.1f: the gap of %.1f%% is over twice --max-error %g",
		played->per_s, traced->unit, traced->per_s, percent, options->max_error));
	return STATUS_ABOVE_MAX_ERROR;
}

static enum exit_status print_verdict(const struct verdict_options *options,
				      struct verification *verification)
{
	CLEANUP(comparison_deinit) struct comparison comparison;

	comparison_init(&comparison, &verification->sides[0], &verification->sides[1]);
	original_restore_anonymous_names(&verification->original, &verification->file,
					 &verification->sides[1]);
	if (options->json)
		verification_json(stdout, &comparison, &verification->checks);
	else
		verification_text(stdout, &comparison, &verification->checks);
	return finish_verdict(options, &comparison) ?: judge_rate(options, verification);
}

static enum exit_status run(int argc, char **argv)
{
	struct verify_options options = { .verdict = VERDICT_DEFAULTS };
	CLEANUP(verification_deinit) struct verification verification = { 0 };
	struct error *error = parse(argc, argv, &options);

	if (error)
		return terminal_usage(&verify_command, error);
	error = verify(&options, &verification);
	notify(&terminal, NOTICE_PROGRESS, "%s", "");
	return error ? terminal_finish(error) : print_verdict(&options.verdict, &verification);
}

const struct command verify_command = {
	.name = "verify",
	.summary = "replay a trace, and show how near the replay comes",
	.help = "Usage: wlsynth verify TRACE [APP.json] [OPTION...]\n"
		"\n"
		"Runs APP.json, or what 'wlsynth emit TRACE' would write, in rt-app and traces it.\n"
		"A second play, untraced, gives the rate and the latency of its unit of work.\n"
		"Shows the original beside the replay for each group, and one overall error; a program\n"
		"differs from its own next few seconds by 2 to 8%. It needs the right to trace, and an\n"
		"otherwise idle machine. APP may also be a C file of emit's, which is compiled and run.\n"
		"Either may be - for standard input. The replay lasts no longer than the trace. It also\n"
		"says if the replay has a herd that the program had not, or if the machine disturbed it.\n"
		"\n"
		"  --max-error PERCENT     exit with status 3 if the error is above this, or if the\n"
		"                          rate of units is off by over twice as much\n"
		"  --json                  for scripts\n"
		"  --from TIME, --to TIME  use only this part of TRACE; TIME is 30, 500ms or 2m\n"
		"                          (default: the part that APP was made from)\n"
		"  --rt-app PATH           the rt-app to run\n",
	.run = run,
};
