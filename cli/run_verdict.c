// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/run_verdict.h"

#include "cli/options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "replay/result_file.h"
#include "replay/verdict.h"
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

enum exit_status run_verdict_give(const struct run_verdict *verdict, struct result *result,
				  struct error *failure)
{
	struct error *error;
	bool is_sure;

	if (failure && !result_has_scores(result))
		return terminal_finish(failure);
	result->margin = verdict->has_limit ? verdict->max_regression / 100 : 0;
	result_summarise(result);
	error = print(verdict, result);
	if (error && failure)
		terminal_finish(failure);
	if (error || failure || !verdict->has_limit)
		return terminal_finish(error ?: failure);
	error = result_find_regression(result, verdict->max_regression, &is_sure);
	if (!error)
		return STATUS_DONE;
	terminal_finish(error_new(
		is_sure ? "%s, which is above --max-regression %g"
			: "inconclusive: %s, so it may be above --max-regression %g; more rounds may tell",
		error->message, verdict->max_regression));
	error_free(error);
	return is_sure ? STATUS_ABOVE_MAX_ERROR : STATUS_INCONCLUSIVE;
}
