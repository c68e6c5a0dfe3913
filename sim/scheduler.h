// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A few CPUs under a simplified EEVDF, with idle-CPU selection and load balancing. It is true
 * enough to tell which wake-ups will find their thread waiting.
 */
#pragma once

#include "model/metrics/profile.h"

struct sched_thread {
	int64_t work_ns; /* to do before its next step */
	int64_t vruntime, deadline, lag;
	int64_t since_ns; /* woken, or blocked */
	int64_t burst_ns;
	int64_t ran_ns; /* in all */
	uint32_t cpu;
	uint32_t life; /* what the profile knows it by */
	bool runnable, woken_by_peer;
};

struct sched_cpu {
	index_vec queue; /* includes `current` */
	uint32_t current;
	int64_t charged_ns; /* up to when `current` has run; ahead while it leaves the idle state */
	int64_t due_ns;	    /* when that one's work or slice will end */
};

struct sched_timer {
	int64_t time_ns;
	uint32_t thread;
};

struct scheduler {
	int64_t now_ns;
	int64_t slice_ns, idle_exit_ns;
	VEC(struct sched_thread) threads;
	VEC(struct sched_cpu) cpus;
	index_vec first_due;		/* a tournament tree of CPUs, with its root at 1 */
	uint32_t waiting;		/* threads that are runnable behind another */
	uint32_t stepping;		/* the thread that scheduler_next() last returned */
	VEC(struct sched_timer) timers; /* a heap */
	struct profile *profile; /* records what happens; the run lasts to the end of its span */
	uint32_t lives;
	int64_t events_left; /* when they are spent, that span is cut short */
};

/* All threads start blocked. The run is cut short far beyond `planned_steps`, whatever its length.
 */
void scheduler_init(struct scheduler *sched, size_t threads, size_t cpus, int64_t idle_exit_ns,
		    double planned_steps, struct profile *profile);
void scheduler_deinit(struct scheduler *sched);

/* Lets time pass until a running thread has done its work, and returns it; NONE at the end. */
uint32_t scheduler_next(struct scheduler *sched);

void scheduler_block(struct scheduler *sched, uint32_t id);
void scheduler_wake(struct scheduler *sched, uint32_t id, bool by_peer);
/* From now on it counts as another thread, which was born and not woken. */
void scheduler_renew(struct scheduler *sched, uint32_t id);
void scheduler_wake_at(struct scheduler *sched, uint32_t thread, int64_t time_ns);

/* The kernel's default slice on a machine with this many CPUs. */
int64_t default_slice_ns(size_t cpus);
