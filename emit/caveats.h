// SPDX-License-Identifier: GPL-2.0-or-later
/* What a user should know about a replay before trusting it. */
#pragma once

#include "emit/plan.h"

/* Assembles the script, and tells what it does not represent and what running it takes. */
void finish_plan(const struct plan *plan, struct script *script, const struct notifier *notifier);
