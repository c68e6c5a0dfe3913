// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/target.h"
#include "cli/terminal.h"
#include "emit/caveats.h"

struct emit_arguments {
	bool limits_size;
	const char *output;
	struct span span;
	struct network_hints hints;
	struct target_wishes wishes;
	struct emit_options emit;
};

enum {
	OPT_DURATION = OPT_FIRST_OWN,
	OPT_CALIBRATION,
	OPT_DIALECT,
	OPT_RT_APP,
	OPT_EXACT,
	OPT_TUNE,
	OPT_MAX_SIZE,
	OPT_SCALE_WORK,
	OPT_SCALE_RATE,
	OPT_THREADS,
	OPT_CLIENTS,
	OPT_FOR_CPUS,
	OPT_KEEP_AFFINITY,
	OPT_NEIGHBOURS,
	OPT_ANONYMIZE,
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "duration", required_argument, NULL, OPT_DURATION },
	{ "calibration", required_argument, NULL, OPT_CALIBRATION },
	{ "dialect", required_argument, NULL, OPT_DIALECT },
	{ "rt-app", required_argument, NULL, OPT_RT_APP },
	{ "exact", no_argument, NULL, OPT_EXACT },
	{ "tune", no_argument, NULL, OPT_TUNE },
	{ "max-size", required_argument, NULL, OPT_MAX_SIZE },
	{ "scale-work", required_argument, NULL, OPT_SCALE_WORK },
	{ "scale-rate", required_argument, NULL, OPT_SCALE_RATE },
	{ "threads", required_argument, NULL, OPT_THREADS },
	{ "clients", required_argument, NULL, OPT_CLIENTS },
	{ "for-cpus", required_argument, NULL, OPT_FOR_CPUS },
	{ "keep-affinity", no_argument, NULL, OPT_KEEP_AFFINITY },
	{ "neighbours", no_argument, NULL, OPT_NEIGHBOURS },
	{ "anonymize", no_argument, NULL, OPT_ANONYMIZE },
	SPAN_OPTIONS,
	UNIT_OPTIONS,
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
	if (*seconds * NS_PER_S != ns)
		notify(&terminal, NOTICE_NOTE,
		       "a replay lasts whole seconds, so --duration %s becomes %d", text, *seconds);
	return NULL;
}

static struct error *parse_calibration(const char *text, struct emit_arguments *options)
{
	bool names_cpu = strncmp(text, "CPU", 3) == 0;
	struct error *error;
	int64_t number = 0;
	double ns = 0;

	options->wishes.auto_calibration = strcmp(text, "auto") == 0;
	options->emit.settings.calibration = (struct calibration){ 0 };
	if (options->wishes.auto_calibration)
		return NULL;
	error = names_cpu ? parse_integer("", text + 3, 0, 1000000, &number)
			  : parse_real("", text, 0.01, 1000000, &ns);
	if (error) {
		error_free(error);
		return error_new(
			"--calibration takes auto, nanoseconds such as 16.5, or a CPU such as CPU0, not '%s'",
			text);
	}
	/* rt-app takes whole nanoseconds, and the file's amounts of work make up for the rest. */
	options->emit.settings.calibration =
		(struct calibration){ names_cpu ? 0 : (int32_t)MAX(lround(ns), 1), number, ns };
	return NULL;
}

static struct error *parse_dialect(const char *text, struct emit_arguments *options)
{
	options->emit.settings.dialect = dialect_named(text);
	if (options->emit.settings.dialect || strcmp(text, "auto") == 0)
		return NULL;
	return error_new("--dialect takes auto, 1.0, upstream, c, lisa or scxsim, not '%s'", text);
}

static struct error *parse_count(const char *option, const char *text, int64_t most,
				 uint32_t *count)
{
	int64_t number;

	TRY(parse_integer(option, text, 1, most, &number));
	*count = number;
	return NULL;
}

/* A group's name may have an '=' of its own. */
static struct error *parse_threads(const char *text, struct emit_options *emit)
{
	const char *equals = strrchr(text, '=');
	struct thread_count count = { 0 };

	if (!equals || equals == text)
		return error_new("--threads takes GROUP=N, not '%s'", text);
	TRY(parse_count("--threads", equals + 1, 100000, &count.threads));
	snprintf(count.group, sizeof(count.group), "%.*s", (int)(equals - text), text);
	vec_push(&emit->what_ifs.threads, count);
	return NULL;
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct emit_arguments *options = context;

	switch (key) {
	case 'o':
		options->output = value;
		return NULL;
	case OPT_DURATION:
		return parse_duration(value, &options->emit.settings.duration_s);
	case OPT_CALIBRATION:
		return parse_calibration(value, options);
	case OPT_DIALECT:
		return parse_dialect(value, options);
	case OPT_RT_APP:
		options->wishes.program = value;
		return NULL;
	case OPT_EXACT:
		options->emit.exact = true;
		return NULL;
	case OPT_TUNE:
		options->wishes.tune = options->wishes.plays_here = true;
		return NULL;
	case OPT_MAX_SIZE:
		options->limits_size = true;
		return parse_size("--max-size", value, &options->emit.max_size);
	case OPT_SCALE_WORK:
		return parse_real("--scale-work", value, 0.001, 1000, &options->emit.what_ifs.work);
	case OPT_SCALE_RATE:
		return parse_real("--scale-rate", value, 0.001, 1000, &options->emit.what_ifs.rate);
	case OPT_THREADS:
		return parse_threads(value, &options->emit);
	case OPT_CLIENTS:
		return parse_count("--clients", value, MOST_TOKENS,
				   &options->emit.what_ifs.clients);
	case OPT_FOR_CPUS:
		return parse_count("--for-cpus", value, TRACE_MAX_CPUS,
				   &options->emit.what_ifs.cpus);
	case OPT_UNIT:
	case OPT_LOOP:
		return parse_unit_option(key, value, &options->hints);
	case OPT_KEEP_AFFINITY:
		options->emit.settings.keep_affinity = true;
		return NULL;
	case OPT_NEIGHBOURS:
		/* Who competed with whom depends on where each was allowed to run. */
		options->emit.neighbours = options->emit.settings.keep_affinity = true;
		return NULL;
	case OPT_ANONYMIZE:
		options->emit.settings.anonymize = true;
		return NULL;
	default:
		return parse_span_option(key, value, &options->span);
	}
}

static struct error *emit_file(const char *path, struct emit_arguments *options)
{
	CLEANUP(workload_deinit) struct workload workload = { .hints = options->hints };
	CLEANUP(emitted_deinit) struct emitted emitted = { 0 };
	CLEANUP(output_deinit) struct output output = { 0 };

	TRY(output_check(options->output, path));
	TRY(workload_open(&workload, path, options->span, &terminal));
	TRY(workload_expect_activity(&workload));
	TRY(settle_target(&options->wishes, &workload, &options->emit, &terminal));
	TRY(emit(&emitted, &workload, &options->emit));
	notify_caveats(&emitted, &workload, &options->emit, &terminal);
	TRY(output_open(&output, options->output));
	fputs(emitted.text, output.stream);
	return output_commit(&output);
}

static enum exit_status run(int argc, char **argv)
{
	struct emit_arguments options = { .span = WHOLE_TRACE,
					  .wishes = { .auto_calibration = true },
					  .emit = emit_defaults() };
	struct error *error = options_parse(argc, argv, "o:", long_options, handle_option, &options)
				      ?: options_expect_operands(argc, argv, 1, 1, "a trace");
	enum exit_status status;

	if (!error && options.emit.exact && options.limits_size)
		error = error_new(
			"--exact writes every event, whatever --max-size; shorten it with --from and --to");
	if (!error && options.emit.exact && what_ifs_resize(&options.emit.what_ifs))
		error = error_new(
			"--exact plays the traced threads, so it takes no --threads, --clients or --for-cpus");
	status = error ? terminal_usage(&emit_command, error)
		       : terminal_finish(emit_file(argv[optind], &options));
	vec_free(&options.emit.what_ifs.threads);
	return status;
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
		"  --dialect NAME         1.0 (Debian's rt-app), upstream, or auto: the installed one;\n"
		"                         c, a program that needs only libc; lisa or scxsim\n"
		"  --calibration HOW      auto: time the installed rt-app, if this is the traced CPU\n"
		"                         model; N: nanoseconds a loop; CPUn: rt-app times itself\n"
		"  --rt-app PATH          the rt-app that 'auto' and --tune look at\n"
		"\n"
		"Fidelity:\n"
		"  --max-size BYTES       keep the file within this size (default: 64000)\n"
		"  --exact                follow the trace event for event, once, at any size\n"
		"  --tune                 time this machine's rt-app, and correct the work for it\n"
		"\n"
		"The unit of work:\n"
		"  --unit GROUP           count this group's messages or activations\n"
		"  --loop open|closed     whether units keep their times, or wait for the last to end\n"
		"\n"
		"What-ifs:\n"
		"  --scale-work X         multiply every burst of CPU work by X\n"
		"  --scale-rate X         make timers and arrivals come X times as often\n"
		"  --threads GROUP=N      give a group of 'wlsynth report' N threads; may be repeated\n"
		"  --clients N            keep N requests in flight, in a closed loop\n"
		"  --for-cpus N           load N CPUs as the traced ones were\n"
		"  --keep-affinity        pin tasks to the CPUs that their threads were pinned to\n"
		"  --neighbours           add the untraced tasks that delayed it; implies --keep-affinity\n"
		"  --anonymize            leave out the names of the threads, the kernel and the CPU model\n",
	.run = run,
};
