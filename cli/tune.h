// SPDX-License-Identifier: GPL-2.0-or-later
/* Improves a plan by replaying it on this machine. */
#pragma once

#include "cli/trial.h"

/* Chooses among each act's drafts and sets plan->corrections, by `deadline_ns` on the monotonic
 * clock. */
struct error *tune_plan(struct plan *plan, struct workload *workload, const struct tester *tester,
			int64_t deadline_ns);
