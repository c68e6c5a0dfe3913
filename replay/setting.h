// SPDX-License-Identifier: GPL-2.0-or-later
/* The conditions that a replay is played under. All zeroes sets nothing. */
#pragma once

#include <sched.h>
#include <sys/types.h>

#include "core/error.h"

struct setting {
	char *name;
	bool has_policy, has_nice, has_cpus;
	int policy, nice;
	int64_t slice_ns;
	cpu_set_t cpus;
	double load;
	const char *beside, *before, *after; /* shell commands */
	char *series_name;		     /* the name without the load */
};

static inline bool setting_changes_threads(const struct setting *setting)
{
	return setting->has_policy || setting->has_nice || setting->slice_ns;
}

static inline bool setting_is_realtime(const struct setting *setting)
{
	return setting->has_policy &&
	       (setting->policy == SCHED_FIFO || setting->policy == SCHED_RR);
}

/* Whether a thread has the setting's policy, nice value and slice. True of one that has ended. */
bool setting_holds(const struct setting *setting, pid_t tid);
struct error *setting_apply(const struct setting *setting, pid_t tid);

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
