// SPDX-License-Identifier: GPL-2.0-or-later
/* What `verify` and `compare` share: their options, and how they end. */
#pragma once

#include "cli/command.h"
#include "cli/options.h"
#include "model/metrics/comparison.h"

struct verdict_options {
	struct span span;
	bool json, html;
	double max_error; /* in percent */
};

enum {
	OPT_JSON = OPT_FIRST_OWN,
	OPT_MAX_ERROR,
	OPT_AFTER_VERDICT
};

/* clang-format off */
#define VERDICT_DEFAULTS { .span = WHOLE_TRACE, .max_error = 100 }
#define VERDICT_OPTIONS \
	{ "json", no_argument, NULL, OPT_JSON }, \
	{ "max-error", required_argument, NULL, OPT_MAX_ERROR }, \
	SPAN_OPTIONS
/* clang-format on */

/* An option_handler for struct verdict_options. */
struct error *handle_verdict_option(void *context, int key, const char *value);

/* The status to exit with, once the comparison has been printed. */
enum exit_status finish_verdict(const struct verdict_options *options,
				const struct comparison *comparison);

/* Prints the comparison, and gives the status to exit with. */
enum exit_status give_verdict(const struct verdict_options *options,
			      const struct observation sides[2], const char *const labels[2]);
