// SPDX-License-Identifier: GPL-2.0-or-later
/* The statistics of a result: typical scores, intervals that one wild round does not move, and
 * verdicts. */
#pragma once

#include "replay/result.h"

/* Sets each setting's total and changes. */
void result_summarise(struct result *result);

/*
 * A replay's change as a multiple of its program's. It is VERDICT_SAME if the two agree, and
 * VERDICT_WORSE if they surely do not.
 */
struct change result_agreement(const struct result *result, const struct setting_result *replayed);

/*
 * Names the first change whose whole interval is worse than `percent`, or else the first that may
 * be, and says which in *is_sure. NULL if there is none.
 */
struct error *result_find_regression(const struct result *result, double percent, bool *is_sure);
