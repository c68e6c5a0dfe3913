// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread's scheduling parameters: reading them, and changing only those that are named. */
#pragma once

#include <sched.h>
#include <sys/types.h>

#include "core/error.h"

/* All zeroes names nothing. A slice of 0 is the kernel's default. */
struct thread_params {
	bool has_policy, has_nice, has_slice, has_cpus;
	int policy, nice;
	int64_t slice_ns;
	cpu_set_t cpus;
	int priority; /* under a real-time policy; 0 for the lowest */
};

/* struct sched_attr, which only newer C libraries declare. */
struct thread_scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime_ns, deadline_ns, period_ns;
};

/* Both return false with errno set. A tid of 0 is the calling thread. */
bool scheduling_get(pid_t tid, struct thread_scheduling *scheduling);
bool scheduling_set(pid_t tid, struct thread_scheduling scheduling);

/* Lets a thread preempt those of a real-time setting, if that is permitted. */
void scheduling_outrank_settings(pid_t tid);

/* Whether a nice value and a slice mean anything under it. */
bool policy_is_fair(uint32_t policy);

static inline bool params_are_realtime(const struct thread_params *params)
{
	return params->has_policy && (params->policy == SCHED_FIFO || params->policy == SCHED_RR);
}

static inline bool params_name_any(const struct thread_params *params)
{
	return params->has_policy || params->has_nice || params->has_slice || params->has_cpus;
}

/* What `more` names replaces that in `params`. */
void params_merge(struct thread_params *params, const struct thread_params *more);

/* Names all four. False if the thread has ended. */
bool params_read(pid_t tid, struct thread_params *params);

/* Those of `wanted` that a thread with `now` lacks, and could have. */
struct thread_params params_missing(const struct thread_params *wanted,
				    const struct thread_params *now);

/* A thread that has ended is no error. `name` is the setting's, for messages. */
struct error *params_apply(const struct thread_params *params, pid_t tid, const char *name);
