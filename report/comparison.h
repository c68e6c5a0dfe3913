// SPDX-License-Identifier: GPL-2.0-or-later
/* What `wlsynth verify` and `wlsynth compare` print. */
#pragma once

#include <stdio.h>

#include "model/metrics/comparison.h"

void comparison_text(FILE *out, const struct comparison *comparison, const char *const labels[2]);
void comparison_html(FILE *out, const struct comparison *comparison, const char *const labels[2]);
void comparison_json(FILE *out, const struct comparison *comparison);
