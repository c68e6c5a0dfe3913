// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/budget.h"

/* Each window is saved up for. Shorter ones would hold too few of a slow thread's waits. */
#define WINDOW_NS (100 * NS_PER_MS)
/* But the first is on credit, since nothing is known yet of what the program costs. */
#define LEAST_WINDOW_NS (50 * NS_PER_MS)
#define LATEST_SECOND_WINDOW_NS NS_PER_S
/* A smaller debt is not worth a seam in the trace. */
#define LEAST_GAP_NS (200 * NS_PER_MS)
/* A quiet hour must not pay for a costly minute. */
#define MOST_SAVED_NS NS_PER_S
/* Patching some twenty tracepoints in and out interrupts every CPU over a hundred times. */
#define ATTACHING_NS (500 * NS_PER_US)

static void update_in_window(struct budget *budget, const struct usage *now)
{
	double length_ns = (double)(now->time_ns - budget->opened.time_ns);

	/* Threads that are mostly asleep are allowed the share of one CPU. */
	budget->cpus = MAX(ratio(now->run_ns - budget->opened.run_ns, length_ns), 1);
	budget->window_cost_ns =
		WINDOW_NS * ratio(now->cost_ns - budget->opened.cost_ns, length_ns);
	budget->credit_ns = MIN(budget->credit_ns, budget->share * budget->cpus * MOST_SAVED_NS +
							   budget->window_cost_ns);
	budget->is_paused = length_ns >= LEAST_WINDOW_NS &&
			    budget->credit_ns < -budget->share * budget->cpus * LEAST_GAP_NS;
}

static void update_in_gap(struct budget *budget, const struct usage *now)
{
	/* The second is on credit too, or a start-up might be all that is ever seen. */
	if (budget->credit_ns < budget->window_cost_ns &&
	    (budget->opened.time_ns || now->time_ns < LATEST_SECOND_WINDOW_NS))
		return;
	budget->is_paused = false;
	budget->credit_ns -= budget->cpus * ATTACHING_NS;
	budget->opened = *now;
}

void budget_update(struct budget *budget, const struct usage *now)
{
	budget->credit_ns += budget->share * MAX(budget->cpus, 1) *
				     (double)(now->time_ns - budget->latest.time_ns) -
			     (double)(now->cost_ns - budget->latest.cost_ns);
	budget->latest = *now;
	if (budget->is_paused)
		update_in_gap(budget, now);
	else
		update_in_window(budget, now);
}
