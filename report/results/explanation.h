// SPDX-License-Identifier: GPL-2.0-or-later
/* Why a setting differs from another: one unit's time by group, and what changed most. */
#pragma once

#include "report/results/wording.h"

/* Empty if nothing was counted, or nothing changed much. */
struct phrase explain_change(const struct result *result, const struct setting_result *setting);

/* Empty if nothing was counted. The caller prints or clears it. */
void explanation_table(struct score_table *usage, const struct result *result);

/* "each request", or "each second" where no unit is counted. */
struct name_text explanation_unit(const struct result *result);

/* A stacked bar for each setting. */
void explanation_svg(FILE *out, const struct result *result);
