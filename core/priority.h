// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's one scale for the priorities of all policies, on which lower is more urgent. */
#pragma once

#include "core/format/trace.h"

enum {
	PRIO_DEADLINE = -1,
	PRIO_LAST_REALTIME = 99,
	PRIO_NICE_0 = 120,
	PRIO_LAST = 139,
};

static inline int32_t prio_from_sched(const struct sched_params *sched)
{
	int32_t priority = CLAMP(sched->priority, -20, PRIO_LAST_REALTIME);

	if (sched->policy == POLICY_DEADLINE)
		return PRIO_DEADLINE;
	return policy_is_realtime(sched->policy) ? PRIO_LAST_REALTIME - priority
						 : PRIO_NICE_0 + priority;
}

/* The scale cannot tell RR from FIFO, nor give DEADLINE's parameters, so all three become FIFO. */
static inline struct sched_params sched_from_prio(int32_t prio)
{
	struct sched_params sched = { .priority = prio - PRIO_NICE_0, .util_max = CAPACITY_FULL };

	if (prio <= PRIO_LAST_REALTIME) {
		sched.policy = POLICY_FIFO;
		sched.priority = CLAMP(PRIO_LAST_REALTIME - prio, 1, PRIO_LAST_REALTIME);
	}
	return sched;
}
