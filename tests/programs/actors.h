// SPDX-License-Identifier: GPL-2.0-or-later
/* Named threads, and the few things that the scenarios of `known` make them do. */
#pragma once

#include "core/util.h"

#define ANY_CPU (-1)

/* Ends the program if a call failed; otherwise gives back its result. */
long must(long result, const char *call);
#define MUST(call) must(call, #call)

/* Starts a thread that calls step(argument) for ever, and returns once it has its name. */
void actor_start(const char *name, int cpu, void (*step)(void *argument), void *argument);

/* Ends the actors by a signal, and prints each one's name, tid and CPU clock as a line of JSON. */
void actors_finish(void);

/* The first or the last CPU that the program may use. */
int first_cpu(void);
int last_cpu(void);

/* The kernel's struct sched_attr, whose header clashes with the C library's. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime_ns, deadline_ns, period_ns;
	uint32_t util_min, util_max;
};

/* Of the calling thread. */
void set_scheduling(struct scheduling *scheduling);

/* Uses this much of the thread's own CPU clock. */
void work(int64_t ns);
void sleep_for(int64_t ns);

/* Sleeps until the next multiple of the period. */
void await_tick(int64_t period_ns);

/* A semaphore on a bare futex, which no lock surrounds to add wake-ups of its own. */
void token_give(int *tokens);
void token_take(int *tokens);
long futex(int *word, int operation, int value, const struct timespec *timeout);

void send_byte(int fd);
void receive_byte(int fd);
