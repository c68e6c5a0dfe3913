// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/dialects.h"

#include "emit/c/writer.h"
#include "emit/rtapp/rewrite.h"
#include "emit/rtapp/writer.h"

enum {
	OLDEST_RTAPP,
	NEWEST_RTAPP
};

static const struct dialect dialects[] = {
	[OLDEST_RTAPP] = {
		.name = "1.0",
		.opens_logs = true,
		.rewrite = rewrite_for_rtapp,
		.write = write_rtapp,
	},
	[NEWEST_RTAPP] = {
		.name = "upstream",
		.has_queues = true,
		.has_batch_and_idle = true,
		.has_clamps = true,
		.numbers_threads = true,
		.lacks_shared_signals = true,
		.rewrite = rewrite_for_rtapp,
		.write = write_rtapp,
	},
	{
		.name = "c",
		.plays_elsewhere = true,
		.has_queues = true,
		.has_mechanisms = true,
		.has_batch_and_idle = true,
		.has_clamps = true,
		.rewrite = rewrite_for_c,
		.write = write_c,
	},
	{
		.name = "lisa",
		.drops = "queues, pools that share one wake-up, SCHED_BATCH and SCHED_IDLE",
		.plays_elsewhere = true,
		.has_clamps = true,
		.numbers_threads = true,
		.lacks_shared_signals = true,
		.rewrite = rewrite_for_rtapp,
		.write = write_lisa,
	},
	{
		.name = "scxsim",
		.drops = "queues, pools that share one wake-up, contention for locks, policies, slices, start delays, and clocks that do not slip",
		.plays_elsewhere = true,
		.lacks_shared_signals = true,
		.is_simulator = true,
		.rewrite = rewrite_for_rtapp,
		.write = write_scxsim,
	},
};

const struct dialect *dialect_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++) {
		if (strcmp(dialects[i].name, name) == 0)
			return &dialects[i];
	}
	return NULL;
}

static bool can_do_the_same(const struct dialect *a, const struct dialect *b)
{
	return a->has_queues == b->has_queues && a->has_batch_and_idle == b->has_batch_and_idle &&
	       a->has_clamps == b->has_clamps && a->numbers_threads == b->numbers_threads &&
	       a->opens_logs == b->opens_logs && a->lacks_shared_signals == b->lacks_shared_signals;
}

void dialect_complete_for_rtapp(struct dialect *dialect)
{
	dialect->name = "intermediate";
	dialect->rewrite = rewrite_for_rtapp;
	dialect->write = write_rtapp;
	for (size_t i = OLDEST_RTAPP; i <= NEWEST_RTAPP; i++) {
		if (can_do_the_same(dialect, &dialects[i]))
			*dialect = dialects[i];
	}
}

const struct dialect *poorest_rtapp_dialect(void)
{
	return &dialects[OLDEST_RTAPP];
}

const struct dialect *richest_dialect(void)
{
	return &dialects[NEWEST_RTAPP];
}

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
