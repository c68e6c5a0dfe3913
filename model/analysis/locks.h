// SPDX-License-Identifier: GPL-2.0-or-later
/* Locks, and barriers that spin: who takes them, how often, for how long, and how waiters wait. */
#pragma once

#include "model/analysis/groups.h"

/* One thread's part in a lock. */
struct lock_user {
	uint32_t thread;
	double per_s;			    /* acquisitions, or writes to a barrier */
	double hold_ns;			    /* the mean */
	double spin_ns, blocked_ns, blocks; /* totals */
};

struct lock {
	uint64_t address;
	VEC(struct lock_user) users;
	bool is_measured; /* otherwise only the waits are known */
	bool is_barrier;  /* threads spin on it, and nobody holds it */
	struct lock_user totals;
	double holder_preempted_ns; /* while a thread waited */
};

/* How a thread's samples divide, as shares of its CPU time. All zeroes if it has too few. */
struct cpu_shares {
	double spinning, yielding, in_futex;
};

struct contention {
	VEC(struct lock) locks;	   /* those that matter, with the most waiting first */
	struct cpu_shares *shares; /* by thread */
	bool is_sampled;
};

void contention_init(struct contention *contention, struct trace *trace,
		     const struct grouping *grouping);
void contention_deinit(struct contention *contention);

const char *lock_kind_name(const struct lock *lock);

/* The groups that wait for it or take it, in their order. The caller frees them. */
index_vec lock_groups(const struct lock *lock, const struct grouping *grouping);

/* A thread's CPU time in spin loops and in sched_yield(). */
double thread_spin_ns(const struct contention *contention, const struct summary *summary,
		      uint32_t thread);
