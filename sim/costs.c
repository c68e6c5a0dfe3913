// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/costs.h"

#include <math.h>

/* Caches cool while the thread waits, and more so while its CPU idles. */
int64_t block_cost_ns(const struct host *host, int64_t waited_ns)
{
	double gap_ns = fmin(sqrt(waited_ns * fmin(host->idle_ns, waited_ns)), CACHE_COLD_NS);

	return llround(host->cost_scale * HOT_BLOCK_NS * (1 + sqrt(gap_ns / CACHE_COOLING_NS)));
}

int64_t wake_cost_ns(const struct host *host)
{
	return llround(host->cost_scale *
		       (BUSY_WAKE_NS + host->idle_share * (IDLE_WAKE_NS - BUSY_WAKE_NS)));
}

double switches_cost_ns(const struct host *host, const struct switches *switches)
{
	double from_idle = switches->activations_from_idle;

	return from_idle * block_cost_ns(host, llround(host->idle_ns)) +
	       host->cost_scale * ((switches->activations - from_idle) * SWITCH_NS +
				   switches->wakeups * BUSY_WAKE_NS +
				   switches->wakeups_from_idle * (IDLE_WAKE_NS - BUSY_WAKE_NS));
}

int64_t timer_slack_ns(const struct sched_params *sched)
{
	return policy_is_realtime(sched->policy) ? 0 : TIMER_SLACK_NS;
}
