// SPDX-License-Identifier: GPL-2.0-or-later
/* What `run` and `compare` of two results share: how a result is shown and judged. */
#pragma once

#include "cli/command.h"
#include "replay/result.h"

struct run_verdict {
	bool json, html;
	const char *output; /* NULL for standard output */
	bool has_limit;
	double max_regression; /* in percent */
};

struct error *run_verdict_set_limit(struct run_verdict *verdict, const char *value);

/* Finds usage errors. */
struct error *run_verdict_check(const struct run_verdict *verdict);

/* Prints the result, and gives the status to exit with. `failure` is what cut it short, or NULL. */
enum exit_status run_verdict_give(const struct run_verdict *verdict, struct result *result,
				  struct error *failure);
