// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "emit/replay/target.h"
#include "emit/rtapp/caveats.h"

struct emit_options {
	const char *output;
	struct span span;
	struct target_wishes wishes;
	struct plan_options plan;
};

enum {
	OPT_DURATION = OPT_FIRST_OWN,
	OPT_CALIBRATION,
	OPT_DIALECT,
	OPT_RT_APP
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "duration", required_argument, NULL, OPT_DURATION },
	{ "calibration", required_argument, NULL, OPT_CALIBRATION },
	{ "dialect", required_argument, NULL, OPT_DIALECT },
	{ "rt-app", required_argument, NULL, OPT_RT_APP },
	SPAN_OPTIONS,
	{ 0 },
};

static struct error *parse_duration(const char *text, int32_t *seconds)
{
	int64_t ns;

	if (strcmp(text, "forever") == 0) {
		*seconds = -1;
		return NULL;
	}
	TRY(parse_positive_time("--duration", text, &ns));
	*seconds = whole_seconds(ns);
	return NULL;
}

static struct error *parse_calibration(const char *text, struct emit_options *options)
{
	bool names_cpu = strncmp(text, "CPU", 3) == 0;
	struct error *error;
	int64_t number;

	options->wishes.auto_calibration = strcmp(text, "auto") == 0;
	options->plan.settings.calibration = (struct calibration){ 0 };
	if (options->wishes.auto_calibration)
		return NULL;
	error = parse_integer("", names_cpu ? text + 3 : text, !names_cpu, 1000000, &number);
	if (error) {
		error_free(error);
		return error_new(
			"--calibration takes auto, nanoseconds such as 16, or a CPU such as CPU0, not '%s'",
			text);
	}
	if (names_cpu)
		options->plan.settings.calibration.cpu = number;
	else
		options->plan.settings.calibration.ns_per_loop = number;
	return NULL;
}

static struct error *parse_dialect(const char *text, struct emit_options *options)
{
	options->wishes.auto_dialect = strcmp(text, "auto") == 0;
	for (enum dialect dialect = DIALECT_1_0; dialect <= DIALECT_UPSTREAM; dialect++) {
		if (options->wishes.auto_dialect || strcmp(text, dialect_name(dialect)) == 0) {
			options->plan.settings.dialect = dialect;
			return NULL;
		}
	}
	return error_new("--dialect takes auto, 1.0 or upstream, not '%s'", text);
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct emit_options *options = context;

	switch (key) {
	case 'o':
		options->output = value;
		return NULL;
	case OPT_DURATION:
		return parse_duration(value, &options->plan.settings.duration_s);
	case OPT_CALIBRATION:
		return parse_calibration(value, options);
	case OPT_DIALECT:
		return parse_dialect(value, options);
	case OPT_RT_APP:
		options->wishes.program = value;
		return NULL;
	default:
		return parse_span_option(key, value, &options->span);
	}
}

static struct error *emit(const char *path, struct emit_options *options)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	CLEANUP(plan_deinit) struct plan plan = { 0 };
	CLEANUP(script_deinit) struct script script = { 0 };
	CLEANUP(output_deinit) struct output output = { 0 };
	struct file_settings *settings = &options->plan.settings;
	struct shortfall shortfall;

	TRY(output_check(options->output, path));
	TRY(workload_open(&workload, path, options->span, &terminal));
	TRY(workload_expect_activity(&workload));
	settings->duration_s =
		settings->duration_s ?: whole_seconds(span_length(workload.summary.span));
	TRY(settle_target(&options->wishes, &workload, &options->plan, &terminal));
	TRY(plan_init(&plan, &workload, &options->plan));
	shortfall = plan_assemble(&plan, &script);
	notify_caveats(&plan, &script, shortfall, &terminal);
	TRY(output_open(&output, options->output));
	write_rtapp_file(output.stream, &script, &workload, settings);
	return output_commit(&output);
}

static enum exit_status run(int argc, char **argv)
{
	struct emit_options options = { .span = WHOLE_TRACE,
					.wishes = { .auto_dialect = true,
						    .auto_calibration = true },
					.plan = plan_defaults() };
	struct error *error = options_parse(argc, argv, "o:", long_options, handle_option, &options)
				      ?: options_expect_operands(argc, argv, 1, 1, "a trace");

	if (error)
		return terminal_usage(&emit_command, error);
	return terminal_finish(emit(argv[optind], &options));
}

const struct command emit_command = {
	.name = "emit",
	.summary = "write an rt-app file that behaves like a trace",
	.help = "Usage: wlsynth emit TRACE [OPTION...] > app.json\n"
		"\n"
		"Writes an rt-app file that behaves like the traced program. Run it with\n"
		"'rt-app app.json'. A TRACE of - is standard input. TIME is 30, 0.5, 500ms or 2m.\n"
		"\n"
		"  -o, --output FILE      write to FILE, not to standard output\n"
		"  --duration TIME        how long the replay lasts, in whole seconds, or 'forever'\n"
		"                         (default: as long as the trace)\n"
		"  --from TIME, --to TIME use only this part of the trace\n"
		"  --dialect NAME         1.0 (Debian's rt-app), upstream, or auto: the installed one\n"
		"  --calibration HOW      auto: time the installed rt-app, if this is the traced CPU\n"
		"                         model; N: nanoseconds a loop; CPUn: rt-app times itself\n"
		"  --rt-app PATH          the rt-app that 'auto' looks at\n",
	.run = run,
};
