// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/programs/actors.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MAX_ACTORS = 256
};

struct actor {
	const char *name;
	void (*step)(void *argument);
	void *argument;
	pthread_t thread;
	int cpu;
	_Atomic pid_t tid;
	_Atomic int64_t clock_ns; /* at its end */
};

static struct actor actors[MAX_ACTORS];
static size_t actor_count;
static _Thread_local struct actor *self;

long must(long result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

static void *act(void *argument)
{
	struct actor *actor = argument;
	cpu_set_t cpus;

	MUST(prctl(PR_SET_NAME, actor->name));
	if (actor->cpu != ANY_CPU) {
		CPU_ZERO(&cpus);
		CPU_SET(actor->cpu, &cpus);
		MUST(sched_setaffinity(0, sizeof(cpus), &cpus));
	}
	self = actor;
	actor->tid = gettid();
	for (;;)
		actor->step(actor->argument);
	return NULL;
}

void actor_start(const char *name, int cpu, void (*step)(void *argument), void *argument)
{
	struct actor *actor = &actors[actor_count];

	if (actor_count++ == MAX_ACTORS)
		errx(1, "too many threads");
	*actor = (struct actor){ .name = name, .cpu = cpu, .step = step, .argument = argument };
	errno = pthread_create(&actor->thread, NULL, act, actor);
	if (errno)
		err(1, "pthread_create");
	/* Polls, since being woken would be an edge. */
	while (!actor->tid)
		sleep_for(100 * NS_PER_US);
}

static int64_t read_clock(clockid_t clock)
{
	struct timespec now;

	MUST(clock_gettime(clock, &now));
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static void retire(int signal_number)
{
	(void)signal_number;
	self->clock_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
	syscall(SYS_exit, 0);
}

/* They go first, or one of them would be charged with tearing down the whole process. */
void actors_finish(void)
{
	struct actor *actor, *end = actors + actor_count;

	sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = retire }, NULL);
	for (actor = actors; actor < end; actor++)
		MUST(tgkill(getpid(), actor->tid, SIGUSR2));
	for (actor = actors; actor < end; actor++) {
		while (tgkill(getpid(), actor->tid, 0) == 0)
			sleep_for(NS_PER_MS);
		printf("{\"name\": \"%s\", \"tid\": %d, \"clock_ns\": %" PRId64 "}\n", actor->name,
		       actor->tid, actor->clock_ns);
	}
}

static int find_cpu(int from, int step)
{
	cpu_set_t cpus;

	MUST(sched_getaffinity(0, sizeof(cpus), &cpus));
	while (!CPU_ISSET(from, &cpus))
		from += step;
	return from;
}

int first_cpu(void)
{
	return find_cpu(0, 1);
}

int last_cpu(void)
{
	return find_cpu(CPU_SETSIZE - 1, -1);
}

void set_scheduling(struct scheduling *scheduling)
{
	scheduling->size = sizeof(*scheduling);
	MUST(syscall(SYS_sched_setattr, 0, scheduling, 0));
}

void work(int64_t ns)
{
	int64_t until = read_clock(CLOCK_THREAD_CPUTIME_ID) + ns;

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < until) {
		for (volatile int i = 0; i < 2000; i++)
			continue;
	}
}

static struct timespec to_timespec(int64_t ns)
{
	return (struct timespec){ .tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S };
}

void sleep_for(int64_t ns)
{
	struct timespec length = to_timespec(ns);

	nanosleep(&length, NULL);
}

void await_tick(int64_t period_ns)
{
	struct timespec tick = to_timespec((monotonic_ns() / period_ns + 1) * period_ns);

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &tick, NULL);
}

long futex(int *word, int operation, int value, const struct timespec *timeout)
{
	return syscall(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, timeout, NULL, 0);
}

void token_give(int *tokens)
{
	__atomic_add_fetch(tokens, 1, __ATOMIC_SEQ_CST);
	futex(tokens, FUTEX_WAKE, 1, NULL);
}

void token_take(int *tokens)
{
	for (;;) {
		int seen = __atomic_load_n(tokens, __ATOMIC_SEQ_CST);

		if (!seen)
			futex(tokens, FUTEX_WAIT, 0, NULL);
		else if (__sync_bool_compare_and_swap(tokens, seen, seen - 1))
			return;
	}
}

void send_byte(int fd)
{
	MUST(write(fd, "x", 1));
}

void receive_byte(int fd)
{
	char byte;

	MUST(read(fd, &byte, 1));
}
