// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides when to record, so that the probes take no more than a share of the threads' CPU time. */
#pragma once

#include "core/util.h"

/* To initialise, zero it and set `share`. It starts out recording. */
struct budget {
	double share;
	bool is_paused;
	double credit_ns;
	double cpus; /* that the threads used in the latest window */
	int64_t opened_ns, opened_run_ns;
	int64_t updated_ns, updated_cost_ns;
};

/* Takes the totals so far, and updates `is_paused`. */
void budget_update(struct budget *budget, int64_t now_ns, int64_t run_ns, int64_t cost_ns);
