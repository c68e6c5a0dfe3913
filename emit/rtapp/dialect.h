// SPDX-License-Identifier: GPL-2.0-or-later
/* What each version of rt-app can run, and what running it costs. */
#pragma once

#include "model/script.h"

enum dialect {
	DIALECT_1_0,
	DIALECT_UPSTREAM,
};

const char *dialect_name(enum dialect dialect);

/* How rt-app is to turn microseconds of `run` into turns of its loop. */
struct calibration {
	int32_t ns_per_loop; /* 0: rt-app times itself on `cpu` */
	uint32_t cpu;
	double true_ns_per_loop; /* if it was measured, or 0 */
};

/* The CPU time that rt-app and the kernel spend on an op, beyond any `run`. */
struct costs {
	int64_t timer_ns; /* blocking on a timer, and coming back */
	int64_t wait_ns;  /* the same for a futex */
	int64_t wake_ns;  /* waking another thread */
};

extern const struct costs typical_costs;

/* A timer fires this late for all but real-time threads. */
int64_t timer_slack_ns(const struct sched_params *sched);

/* The nearest parameters that the dialect has. */
struct sched_params dialect_sched(enum dialect dialect, const struct sched_params *traced);

/* Whether setting them takes root, or CAP_SYS_NICE. */
bool sched_needs_root(const struct sched_params *sched);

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
