// SPDX-License-Identifier: GPL-2.0-or-later
/* What `wlsynth verify` and `wlsynth compare` print. */
#pragma once

#include <stdio.h>

#include "model/metrics/comparison.h"
#include "report/results/replay_checks.h"

void comparison_text(FILE *out, const struct comparison *comparison, const char *const labels[2]);
void comparison_html(FILE *out, const struct comparison *comparison, const char *const labels[2]);
void comparison_json(FILE *out, const struct comparison *comparison);

/* The same of an original and its replay, with the checks. */
void verification_text(FILE *out, const struct comparison *comparison,
		       const struct replay_checks *checks);
void verification_json(FILE *out, const struct comparison *comparison,
		       const struct replay_checks *checks);
