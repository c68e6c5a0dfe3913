// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/verdict.h"

#include "cli/output.h"
#include "cli/terminal.h"
#include "report/comparison.h"

struct error *handle_verdict_option(void *context, int key, const char *value)
{
	struct verdict_options *options = context;

	switch (key) {
	case OPT_JSON:
		options->json = true;
		return NULL;
	case OPT_MAX_ERROR:
		return parse_percent("--max-error", value, 100, &options->max_error);
	default:
		return parse_span_option(key, value, &options->span);
	}
}

enum exit_status give_verdict(const struct verdict_options *options,
			      const struct observation sides[2], const char *const labels[2])
{
	CLEANUP(comparison_deinit) struct comparison comparison;

	comparison_init(&comparison, &sides[0], &sides[1]);
	if (options->json)
		comparison_json(stdout, &comparison);
	else if (options->html)
		comparison_html(stdout, &comparison, labels);
	else
		comparison_text(stdout, &comparison, labels);
	return finish_verdict(options, &comparison);
}

enum exit_status finish_verdict(const struct verdict_options *options,
				const struct comparison *comparison)
{
	struct error *error = output_flush_stdout();

	if (error || 100 * comparison->distance.mean <= options->max_error)
		return terminal_finish(error);
	terminal_finish(error_new("the error of %.1f%% is above --max-error %g",
				  100 * comparison->distance.mean, options->max_error));
	return STATUS_ABOVE_MAX_ERROR;
}
