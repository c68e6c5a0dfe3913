// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <math.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "core/json.h"
#include "core/text.h"
#include "report/text/table.h"
#include "tracer/cost/bench.h"

struct bench_options {
	bool json;
	int64_t repeats;
};

enum {
	OPT_JSON = OPT_FIRST_OWN,
	OPT_REPEATS
};

static const struct option long_options[] = {
	{ "json", no_argument, NULL, OPT_JSON },
	{ "repeats", required_argument, NULL, OPT_REPEATS },
	{ 0 },
};

static struct error *handle_option(void *context, int key, const char *value)
{
	struct bench_options *options = context;

	if (key == OPT_REPEATS)
		return parse_integer("--repeats", value, 1, 1000, &options->repeats);
	options->json = true;
	return NULL;
}

static void print_text(const bench_line_vec *lines)
{
	struct table table = { .alignment = "llrrrrr" };

	table_add(&table, "OPERATION\tATTACHED\tCOUNT\tTOTAL\tNS EACH\tNS EXTRA\tNS SPREAD");
	vec_each(line, lines) {
		bool baseline = line == lines->at || line[-1].operation != line->operation;

		table_add(&table, "%s\t%s", baseline ? line->operation : "", line->probe);
		if (line->unavailable)
			table_add(&table, "-\t-\tunavailable\t-\t-");
		else
			table_add(&table, "%" PRIu64 "\t%s\t%.1f\t%+.1f\t%.1f", line->count,
				  text_duration(line->total_ns).text, line->operation_ns,
				  line->extra_ns, line->spread_ns);
	}
	table_print(&table, stdout);
	vec_each(line, lines) {
		if (line->unavailable)
			printf("%s is unavailable: %s\n", line->probe, line->unavailable->message);
	}
}

static void print_json(const bench_line_vec *lines, int64_t repeats)
{
	CLEANUP(json_release) json_object *root = json_object_new_object();
	json_object *results;

	json_add_int(root, "repeats", repeats);
	results = json_add_array(root, "results");
	vec_each(line, lines) {
		json_object *result = json_add_object(results, NULL);

		json_add_text(result, "operation", line->operation);
		json_add_text(result, "probe", line->probe);
		json_add_bool(result, "available", !line->unavailable);
		if (line->unavailable) {
			json_add_text(result, "reason", line->unavailable->message);
			continue;
		}
		json_add_int(result, "count", line->count);
		json_add_int(result, "total_ns", llround(line->total_ns));
		json_add_real(result, "operation_ns", line->operation_ns);
		json_add_real(result, "extra_ns", line->extra_ns);
		json_add_real(result, "spread_ns", line->spread_ns);
	}
	json_print_by_rows(stdout, root);
}

static struct error *bench(const struct bench_options *options)
{
	CLEANUP(bench_lines_deinit) bench_line_vec lines = { 0 };

	TRY(bench_run(options->repeats, &terminal, &lines));
	if (options->json)
		print_json(&lines, options->repeats);
	else
		print_text(&lines);
	return output_flush_stdout();
}

static enum exit_status run(int argc, char **argv)
{
	struct bench_options options = { .repeats = 5 };
	struct error *error = options_parse(argc, argv, "", long_options, handle_option, &options)
				      ?: options_expect_operands(argc, argv, 0, 0, "");

	return error ? terminal_usage(&bench_command, error) : terminal_finish(bench(&options));
}

const struct command bench_command = {
	.name = "bench",
	.summary = "time what a probe costs on this machine",
	.help = "Usage: wlsynth bench [--json] [--repeats N]\n"
		"\n"
		"Times a context switch, a system call and two libc calls: with nothing attached, with\n"
		"an empty BPF program, and with wlsynth's own. EXTRA is the difference from the baseline,\n"
		"and SPREAD the standard deviation over the repeats. It takes under a minute, and\n"
		"needs root and an otherwise idle machine.\n"
		"\n"
		"  --json       for scripts\n"
		"  --repeats N  how often it all is repeated (default: 5)\n",
	.run = run,
};
