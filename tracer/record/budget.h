// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides when to record, so that the probes take no more than a share of the threads' CPU time. */
#pragma once

#include "core/util.h"

/* Totals up to a time: the threads' CPU time, and the part of it that the probes took. */
struct usage {
	int64_t time_ns, run_ns, cost_ns;
};

/* To initialise, zero it and set `share`. It starts out recording. */
struct budget {
	double share;
	bool is_paused;
	double credit_ns;
	struct usage opened, latest;

	/* By the latest window. */
	double cpus; /* that the threads use */
	double window_cost_ns;
};

/* Sets `is_paused`. */
void budget_update(struct budget *budget, const struct usage *now);
