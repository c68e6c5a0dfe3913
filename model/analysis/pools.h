// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the threads that take their work from one condition variable or semaphore. */
#pragma once

#include "model/analysis/summary.h"

/* What a thread of a pool does, on average. All zeroes for a thread that is in none. */
struct pool_mean {
	double run_ns, bursts;
	bool is_fed_by_others; /* unlike the threads at a barrier, or at an interpreter's lock */
};

/* By thread id. A pool is two or more of one class and process. The caller frees the result. */
struct pool_mean *find_pools(const struct summary *summary, const uint32_t *class_of);
