// SPDX-License-Identifier: GPL-2.0-or-later
/* The result of a run, or of two that were merged, for people. */
#pragma once

#include <stdio.h>

#include "replay/result.h"

void results_text(FILE *out, const struct result *result);

/* One page, with no script and nothing to fetch. */
void results_html(FILE *out, const struct result *result);
