// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/run_verdict.h"

#include "cli/options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "replay/result_file.h"
#include "report/results/results.h"

struct error *run_verdict_set_limit(struct run_verdict *verdict, const char *value)
{
	verdict->has_limit = true;
	return parse_percent("--max-regression", value, 100000, &verdict->max_regression);
}

struct error *run_verdict_check(const struct run_verdict *verdict)
{
	return verdict->json && verdict->html ? error_new("choose one of --json and --html") : NULL;
}

static struct error *print(const struct run_verdict *verdict, const struct result *result)
{
	CLEANUP(output_deinit) struct output output = { 0 };

	TRY(output_open(&output, verdict->output));
	if (verdict->json)
		result_file_write(output.stream, result);
	else if (verdict->html)
		results_html(output.stream, result);
	else
		results_text(output.stream, result);
	return output_commit(&output);
}

/* Without an interval nothing could count as a regression, and a bisection would be misled. */
static struct error *expect_intervals(const struct result *result)
{
	vec_each(setting, &result->settings) {
		if (setting->baseline != NONE &&
		    !setting->against_baseline[METRIC_THROUGHPUT].has_interval)
			return error_new(
				"--max-regression needs 2 rounds or more in each result; make them with 'wlsynth run --repeat 5'");
	}
	return NULL;
}

enum exit_status run_verdict_give(const struct run_verdict *verdict, const struct result *result)
{
	struct error *error = verdict->has_limit ? expect_intervals(result) : NULL;

	error = error ?: print(verdict, result);
	if (error || !verdict->has_limit)
		return terminal_finish(error);
	error = result_find_regression(result, verdict->max_regression);
	if (!error)
		return STATUS_DONE;
	terminal_finish(error_new("%s, which is above --max-regression %g", error->message,
				  verdict->max_regression));
	error_free(error);
	return STATUS_ABOVE_MAX_ERROR;
}
