// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "replay/advice.h"
#include "replay/result_file.h"
#include "replay/setting_file.h"
#include "report/results/results.h"
#include "report/results/wording.h"

#define LEAST_TIME_NS (10 * NS_PER_S)

enum {
	OPT_FOR = OPT_FIRST_OWN,
	OPT_TIME,
	OPT_CPUS,
	OPT_BESIDE,
	OPT_ALLOW_RT,
	OPT_JSON,
	OPT_RT_APP
};

static const struct option long_options[] = { { "for", required_argument, NULL, OPT_FOR },
					      { "time", required_argument, NULL, OPT_TIME },
					      { "cpus", required_argument, NULL, OPT_CPUS },
					      { "beside", required_argument, NULL, OPT_BESIDE },
					      { "allow-rt", no_argument, NULL, OPT_ALLOW_RT },
					      { "json", no_argument, NULL, OPT_JSON },
					      { "output", required_argument, NULL, 'o' },
					      { "rt-app", required_argument, NULL, OPT_RT_APP },
					      { 0 } };

struct advise_options {
	struct advice_request request;
	const char *output;
	bool json;
};

static struct error *handle_option(void *context, int key, const char *value)
{
	struct advise_options *options = context;
	struct advice_request *request = &options->request;

	request->allows_realtime |= key == OPT_ALLOW_RT;
	options->json |= key == OPT_JSON;
	options->output = key == 'o' ? value : options->output;
	request->arena.beside = key == OPT_BESIDE ? value : request->arena.beside;
	request->play.rtapp = key == OPT_RT_APP ? value : request->play.rtapp;
	if (key == OPT_CPUS)
		return params_parse_cpus(&request->arena.all, "--cpus", value);
	if (key == OPT_TIME)
		TRY(parse_time("--time", value, &request->time_ns));
	if (request->time_ns < LEAST_TIME_NS)
		return error_new("--time takes 10 s or more, not '%s'", value);
	if (key == OPT_FOR && strcmp(value, "throughput") != 0 && strcmp(value, "p99") != 0)
		return error_new("--for takes throughput or p99, not '%s'", value);
	if (key == OPT_FOR)
		request->metric = *value == 't' ? METRIC_THROUGHPUT : METRIC_P99;
	return NULL;
}

static bool names_any(const struct setting *setting)
{
	return params_name_any(&setting->all) || setting->groups.len;
}

static void print_options(const struct thread_params *params)
{
	AUTO_FREE char *cpus = params_format_cpus(params);

	if (params->has_policy)
		printf(" --policy %s", policy_option_name(params->policy));
	if (params->has_nice)
		printf(" --nice %d", params->nice);
	if (params->has_slice)
		printf(" --slice %gms", (double)params->slice_ns / NS_PER_MS);
	if (params->has_cpus)
		printf(" --cpus %s", cpus);
}

/* `group` is NULL for every thread. */
static void print_commands(const char *group, const struct thread_params *params)
{
	AUTO_FREE char *quoted = shell_quote(group ?: "");

	if (!params_name_any(params))
		return;
	printf("  for tid in $(ps -Lo tid=,comm= -p \"$PID\" | name=%s awk 'index($0, \" \" ENVIRON[\"name\"]) { print $1 }'); do\n",
	       quoted);
	params_print_commands(stdout, "    ", params, "$tid");
	puts("  done");
}

static void print_systemd(const struct thread_params *params)
{
	AUTO_FREE char *cpus = params_format_cpus(params);

	if (params->has_policy || params->has_nice || params->has_cpus)
		puts("\nor, in a systemd unit's [Service]:");
	if (params->has_policy)
		printf("  CPUSchedulingPolicy=%s\n", policy_option_name(params->policy));
	if (params->has_nice)
		printf("  Nice=%d\n", params->nice);
	if (params->has_cpus)
		printf("  CPUAffinity=%s\n", cpus);
}

static void print_text(const struct advise_options *options, const struct advice *advice)
{
	const struct setting *setting = &advice->setting;
	const struct score *before = &advice->result.settings.at->total,
			   *after = &vec_last(&advice->result.settings)->total;

	results_text(stdout, &advice->result);
	printf("\nOf %zu candidates for %s: ", advice->candidates,
	       wording_metric(&advice->result, advice->metric));
	if (!names_any(setting)) {
		puts("keep the default, since none is surely better.");
		return;
	}
	printf("use");
	print_options(&setting->all);
	vec_each(group, &setting->groups) {
		AUTO_FREE char *quoted = shell_quote(group->name);

		printf(" --group %s", quoted);
		print_options(&group->params);
	}
	if (options->request.arena.beside)
		printf("\nThe neighbour then gets %.2f CPUs instead of %.2f (%s).",
		       after->neighbour_cpus, before->neighbour_cpus,
		       wording_ratio(ratio(after->neighbour_cpus, before->neighbour_cpus)).text);
	puts("\n\nTo set that on the process $PID, give the file of -o to 'wlsynth apply', or:");
	print_commands(NULL, &setting->all);
	vec_each(group, &setting->groups)
		print_commands(group->name, &group->params);
	if (!setting->groups.len && !setting->all.has_slice)
		print_systemd(&setting->all);
}

static struct error *print(const struct advise_options *options, const struct advice *advice)
{
	CLEANUP(json_release) json_object *root = setting_file_json(&advice->setting);
	CLEANUP(output_deinit) struct output output = { 0 };
	json_object *about = json_add_object(root, "advice");

	json_add_text(about, "for", wording_metric(&advice->result, advice->metric));
	json_add_bool(about, "keep_default", !names_any(&advice->setting));
	json_add_int(about, "candidates", (int64_t)advice->candidates);
	json_add(about, "result", result_file_json(&advice->result));
	if (options->json || (options->output && output_is_stdout(options->output)))
		json_print_by_rows(stdout, root);
	else
		print_text(options, advice);
	if (!output_is_stdout(options->output)) {
		TRY(output_open(&output, options->output));
		json_print_by_rows(output.stream, root);
		TRY(output_commit(&output));
	}
	return output_flush_stdout();
}

static struct error *advise(struct advise_options *options, const char *path)
{
	CLEANUP(app_file_deinit) struct app_file file = { 0 };
	CLEANUP(advice_deinit) struct advice advice = { 0 };
	struct advice_request request = options->request;
	struct error *error;

	TRY(output_check(options->output, path));
	TRY(app_file_read(&file, path));
	request.play.file = &file;
	request.play.stop = catch_stop_signals();
	catch_hangup();
	error = advice_search(&request, &advice);
	release_stop_signals();
	TRY(error);
	if (advice.lacked_rights)
		notify(&terminal, NOTICE_NOTE,
		       "higher priorities were not tried, since they need root or CAP_SYS_NICE");
	return print(options, &advice);
}

static enum exit_status run(int argc, char **argv)
{
	struct advise_options options = { .request = { .play = { .rtapp = "rt-app",
								 .command_output_fd = STDERR_FILENO,
								 .notifier = &terminal },
						       .time_ns = 120 * NS_PER_S,
						       .metric = METRIC_COUNT } };
	struct error *error =
		options_parse(argc, argv, "o:", long_options, handle_option, &options);

	error = error ?: options_expect_operands(argc, argv, 1, 1, "an rt-app file or a C file");
	return error ? terminal_usage(&advise_command, error)
		     : terminal_finish(advise(&options, argv[optind]));
}

const struct command advise_command = {
	.name = "advise",
	.summary = "search for the scheduling parameters that suit a replay",
	.help = "Usage: wlsynth advise APP [OPTION...]\n"
		"\n"
		"Tries policies, nice values, slices and CPUs, for all threads and for each busy\n"
		"group, and drops poor ones early. It advises only what wins again on fresh rounds.\n"
		"\n"
		"  --for throughput|p99  what to improve (default p99 in an open loop)\n"
		"  --time TIME           search for about this long (default 2m)\n"
		"  --cpus LIST           the CPUs that the program may use\n"
		"  --beside COMMAND      the neighbour that it shares them with\n"
		"  --allow-rt            try SCHED_FIFO too\n"
		"  -o, --output FILE     write a settings file, for 'wlsynth apply' and 'wlsynth run'\n"
		"  --json                print that file\n"
		"  --rt-app PATH         the rt-app to use\n",
	.run = run,
};
