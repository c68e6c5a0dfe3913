// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/budget.h"

/* Shorter windows would hold too few of a slow thread's waits. */
#define LEAST_WINDOW_NS (100 * NS_PER_MS)
/* A smaller debt is not worth a seam in the trace. */
#define LEAST_GAP_NS (200 * NS_PER_MS)
/* A quiet hour must not pay for a costly minute. */
#define MOST_SAVED_NS NS_PER_S
/* Patching some twenty tracepoints in and out interrupts every CPU over a hundred times. */
#define ATTACHING_NS (500 * NS_PER_US)

void budget_update(struct budget *budget, int64_t now_ns, int64_t run_ns, int64_t cost_ns)
{
	double income;

	/* Threads that are mostly asleep are allowed the share of one CPU. */
	if (!budget->is_paused)
		budget->cpus =
			MAX(ratio(run_ns - budget->opened_run_ns, now_ns - budget->opened_ns), 1);
	income = budget->share * budget->cpus;
	budget->credit_ns += income * (double)(now_ns - budget->updated_ns) -
			     (double)(cost_ns - budget->updated_cost_ns);
	budget->credit_ns = MIN(budget->credit_ns, income * MOST_SAVED_NS);
	budget->updated_ns = now_ns;
	budget->updated_cost_ns = cost_ns;
	if (!budget->is_paused) {
		budget->is_paused = now_ns - budget->opened_ns >= LEAST_WINDOW_NS &&
				    budget->credit_ns < -income * LEAST_GAP_NS;
	} else if (budget->credit_ns >= 0) {
		budget->is_paused = false;
		budget->credit_ns -= budget->cpus * ATTACHING_NS;
		budget->opened_ns = now_ns;
		budget->opened_run_ns = run_ns;
	}
}
