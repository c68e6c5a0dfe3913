// SPDX-License-Identifier: GPL-2.0-or-later
/* Simulated threads that wait for each other, as glibc's mutexes and condition variables do. */
#pragma once

#include "model/program/program.h"
#include "sim/scheduler.h"

/* First come, first served. All zeroes is an empty one. */
struct waitqueue {
	uint32_t first, last; /* threads, from 1 */
	uint32_t length;
};

struct sim_mutex {
	bool held;
	struct waitqueue waiters;
};

struct machine_state {
	const struct host *host;
	struct scheduler scheduler;
	uint32_t *next_waiter; /* by thread, from 1 */
	bool *is_queued;       /* by thread */
};

void waitqueue_wait(struct machine_state *machine, struct waitqueue *queue, uint32_t thread);

/* Returns the thread that it woke, or NONE. */
uint32_t waitqueue_wake(struct machine_state *machine, struct waitqueue *queue, uint32_t waker);

/* Blocks the thread if that fails. Once woken it has to try again, and may find the mutex taken. */
bool sim_mutex_try(struct machine_state *machine, struct sim_mutex *mutex, uint32_t thread);
void sim_mutex_unlock(struct machine_state *machine, struct sim_mutex *mutex, uint32_t thread);

/* Adds the cost of a block that lasts until then to the thread's work. */
void charge_block(struct machine_state *machine, uint32_t thread, int64_t until_ns);
