// SPDX-License-Identifier: GPL-2.0-or-later
/* What rt-app and the kernel spend on top of a script, and how that is taken out beforehand. */
#pragma once

#include "model/program/program.h"

struct costs {
	double scale;	   /* of this machine's costs, against those of the reference machine */
	double idle_share; /* of the CPUs' time, under the workload */
	double idle_ns;	   /* how long a CPU idles between activations, on average */
};

/* The CPU time of blocking and coming back, after a wait this long. */
int64_t block_cost_ns(const struct costs *costs, int64_t waited_ns);

/* The CPU time of waking another thread. */
int64_t wake_cost_ns(const struct costs *costs);

/* A timer fires this late for all but real-time threads. */
int64_t timer_slack_ns(const struct sched_params *sched);

/* Shares of a task's waits that rt-app cannot make as short as they were. */
struct shortfall {
	double bursts, sleeps;
};

/*
 * Takes rt-app's own cost out of each activation and the timer slack out of each sleep, and
 * rounds times to the microseconds that rt-app counts in.
 */
struct shortfall task_deduct_costs(struct task *task, const struct sched_params *sched,
				   const struct costs *costs);
