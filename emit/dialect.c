// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/dialect.h"

struct sched_params dialect_sched(const struct dialect *dialect, const struct sched_params *traced)
{
	struct sched_params sched = *traced;
	bool newer = sched.policy == POLICY_BATCH || sched.policy == POLICY_IDLE;
	bool valid_deadline = sched.runtime_ns >= 2 * NS_PER_US &&
			      sched.runtime_ns <= sched.deadline_ns &&
			      sched.deadline_ns <= sched.period_ns && sched.period_ns <= INT32_MAX;

	if (dialect->is_simulator && policy_is_realtime(sched.policy))
		return (struct sched_params){ .priority = -20, .util_max = CAPACITY_FULL };
	if (sched.policy == POLICY_DEADLINE ? !valid_deadline
					    : !policy_is_realtime(sched.policy) &&
						      !(newer && dialect->has_batch_and_idle)) {
		sched.policy = POLICY_OTHER;
		sched.priority = traced->policy == POLICY_IDLE ? 19 : traced->priority;
		sched.deadline_ns = sched.period_ns = 0;
		sched.runtime_ns = traced->policy == POLICY_DEADLINE ? 0 : sched.runtime_ns;
	}
	if (sched.policy == POLICY_FIFO || sched.policy == POLICY_RR)
		sched.priority = CLAMP(sched.priority, 1, 99);
	else
		sched.priority = CLAMP(sched.priority, -20, 19);
	if (!dialect->has_clamps || sched.util_min > sched.util_max ||
	    sched.util_max > CAPACITY_FULL) {
		sched.util_min = 0;
		sched.util_max = CAPACITY_FULL;
	}
	return sched;
}
