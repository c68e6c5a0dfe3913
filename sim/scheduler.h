// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The machine that a dry run plays on: a few CPUs under a sketch of Linux's fair scheduler. It is
 * true enough to tell which wake-ups will find their thread waiting.
 */
#pragma once

#include "model/metrics/profile.h"

struct toy_thread {
	int64_t work_ns; /* to do before its next op */
	int64_t vruntime, deadline, lag;
	int64_t since_ns; /* woken, or blocked */
	int64_t burst_ns;
	uint32_t cpu;
	bool runnable, woken_by_peer;
};

struct toy_cpu {
	index_vec queue; /* includes `current` */
	uint32_t current;
	int64_t awake_ns; /* when it will have left the idle state */
};

struct toy_timer {
	int64_t time_ns;
	uint32_t thread;
};

struct toy_scheduler {
	int64_t now_ns;
	int64_t slice_ns, idle_exit_ns;
	VEC(struct toy_thread) threads;
	VEC(struct toy_cpu) cpus;
	VEC(struct toy_timer) timers; /* a heap */
	struct profile *profile; /* records what happens; the run lasts to the end of its span */
	int64_t effort_left;	 /* when it is spent, that span is cut short */
};

/* All threads start blocked. The run is cut short far beyond `planned_ops`, whatever its length. */
void toy_init(struct toy_scheduler *toy, size_t threads, size_t cpus, int64_t idle_exit_ns,
	      double planned_ops, struct profile *profile);
void toy_deinit(struct toy_scheduler *toy);

/* Lets time pass until a running thread has done its work, and returns it; NONE at the end. */
uint32_t toy_next(struct toy_scheduler *toy);

void toy_block(struct toy_scheduler *toy, uint32_t id);
void toy_wake(struct toy_scheduler *toy, uint32_t id, bool by_peer);
void toy_wake_at(struct toy_scheduler *toy, uint32_t thread, int64_t time_ns);

/* The kernel's default slice on a machine with this many CPUs. */
int64_t default_slice_ns(size_t cpus);
