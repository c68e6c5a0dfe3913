// SPDX-License-Identifier: 0BSD
/* All that follows is the same in every reproducer. */
#pragma once

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/types.h>

#include "reproducer/workload.h"

#define NS_PER_S 1000000000LL

/* Fixed before any thread starts. */
struct play {
	int64_t zero_ns, from_ns, to_ns; /* when the threads start, and the span that is scored */
	double turn_ns, load;
	uint64_t seed;
	bool has_processes, has_born_processes;
	const char *inherited; /* letters: see usage in main() */
};

/* It lies in memory that all processes share, on cache lines of its own. */
struct thread {
	const struct task *task;
	int64_t *clock_ns; /* its task's, or its own */
	int64_t own_clock_ns;
	int64_t due_ns, period_ns; /* of its last timed wait */
	int64_t credit_ns;	   /* work that its system calls have already done */
	uint32_t unit;		   /* that it holds, or 0 */
	int64_t units, last_done_ns;
	void **next_line; /* of its working set, or NULL */
	uint64_t random;
	int inherited_cgroup;
	pid_t process; /* if it is the first of one that main() started */
} __attribute__((aligned(128)));

extern struct play play;
extern __thread struct thread *self;

int64_t now_ns(void);
int64_t cpu_time_ns(void); /* of this thread */
void sleep_until(int64_t ns);
void *shared_memory(size_t count, size_t size);
void mutex_init(pthread_mutex_t *mutex);
double median_ns(void (*trial)(void), int trials);

/* Does not return after the scored span, so that even real-time threads let the program end. */
void stop_if_over(void);

double time_turn(void);
void **working_set(int kb);
void channels_init(void);
void end_life(int channel);
void give_birth(int channel);

/* Returns NULL, or why it may not; the workload then plays without them. */
const char *cgroups_make(void);
void cgroup_join(int number);
void cgroups_remove(void); /* once the threads have ended */

/* The list ends with a thread that has no task. */
void threads_start(struct thread *threads);
void threads_end(const struct thread *threads);
void start_thread(void *(*function)(void *), void *argument);
struct thread *thread_of(int task);
void take_settings(void);

void score_init(void);
uint32_t unit_begin(int64_t arrival_ns, int64_t period_ns);
uint32_t unit_share(uint32_t unit);
void unit_release(uint32_t *unit);
void score_print(const struct thread *threads, int count, bool as_json);
