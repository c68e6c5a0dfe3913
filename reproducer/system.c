// SPDX-License-Identifier: 0BSD
/* Time and memory. */
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "reproducer/runtime.h"

struct play play;
__thread struct thread *self;

static int64_t read_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int64_t now_ns(void)
{
	return read_clock_ns(CLOCK_MONOTONIC);
}

int64_t cpu_time_ns(void)
{
	return read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

void sleep_until(int64_t ns)
{
	struct timespec until = { ns / NS_PER_S, ns % NS_PER_S };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		continue;
}

void stop_if_over(void)
{
	while (now_ns() >= play.to_ns)
		pause();
}

void *shared_memory(size_t count, size_t size)
{
	void *memory = mmap(NULL, count * size + 1, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot map memory");
	return memory;
}

void mutex_init(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, play.has_processes);
	pthread_mutex_init(mutex, &attributes);
}

static int compare_times(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

/* Trials are short, so that few are preempted. */
double median_ns(void (*trial)(void), int trials)
{
	int64_t times_ns[trials];

	for (int i = 0; i < trials; i++) {
		int64_t start_ns = now_ns();

		trial();
		times_ns[i] = now_ns() - start_ns;
	}
	qsort(times_ns, trials, sizeof(*times_ns), compare_times);
	trials /= 2;
	return times_ns[trials];
}
