// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * contend spinlock|mutex|barrier|queue SECONDS: threads that share CPUs in a known way. It prints
 * what they measured of themselves, as JSON.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
	QUEUE_BOUND = 12
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t not_empty = PTHREAD_COND_INITIALIZER, not_full = PTHREAD_COND_INITIALIZER;
static atomic_int spinlock, arrived, round_number;
static atomic_long passes, work_ns, hold_ns;
static int queued;

static double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Returns the CPU time that it took. */
static long work(long count)
{
	double seconds = -seconds_on(CLOCK_THREAD_CPUTIME_ID);

	for (unsigned long value = 1; count--; value = value * value + 3)
		__asm__ volatile("" : "+r"(value));
	seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID);
	work_ns += (long)(1e9 * seconds);
	return (long)(1e9 * seconds);
}

static void relax(void)
{
#ifdef __x86_64__
	__builtin_ia32_pause();
#else
	__asm__ volatile("yield");
#endif
}

static void take_spinlock(void)
{
	work(60000);
	do {
		while (spinlock)
			relax();
	} while (atomic_exchange(&spinlock, 1));
	hold_ns += work(20000);
	spinlock = 0;
	passes++;
}

static void take_mutex(void)
{
	work(40000);
	pthread_mutex_lock(&mutex);
	hold_ns += work(20000);
	pthread_mutex_unlock(&mutex);
	passes++;
}

static void meet(long count)
{
	int round = round_number;

	work(count);
	if (++arrived == 2) {
		arrived = 0;
		passes++;
		round_number++;
	}
	while (round_number == round)
		relax();
}

static void meet_late(void)
{
	meet(200000);
}

static void meet_early(void)
{
	meet(80000);
}

static void change_queue(int by, int barred_at, pthread_cond_t *awaited, pthread_cond_t *signalled)
{
	pthread_mutex_lock(&mutex);
	while (queued == barred_at)
		pthread_cond_wait(awaited, &mutex);
	queued += by;
	work(1000);
	pthread_mutex_unlock(&mutex);
	pthread_cond_signal(signalled);
	passes++;
}

static void produce(void)
{
	work(8000);
	change_queue(1, QUEUE_BOUND, &not_full, &not_empty);
}

static void consume(void)
{
	change_queue(-1, 0, &not_empty, &not_full);
	work(20000);
}

static void *repeat(void *step)
{
	while (true)
		((void (*)(void))step)();
	return NULL;
}

static void start(int count, void (*step)(void), const char *name)
{
	for (pthread_t thread; count--; pthread_setname_np(thread, name))
		pthread_create(&thread, NULL, repeat, (void *)step);
}

int main(int argc, char **argv)
{
	double seconds = -seconds_on(CLOCK_MONOTONIC);

	if (argc != 3)
		return 2;
	start(strcmp(argv[1], "spinlock") ? 0 : 4, take_spinlock, "spinner");
	start(strcmp(argv[1], "mutex") ? 0 : 4, take_mutex, "locker");
	start(strcmp(argv[1], "barrier") ? 0 : 1, meet_late, "late");
	start(strcmp(argv[1], "barrier") ? 0 : 1, meet_early, "early");
	start(strcmp(argv[1], "queue") ? 0 : 1, produce, "producer");
	start(strcmp(argv[1], "queue") ? 0 : 3, consume, "consumer");
	sleep(strtoul(argv[2], NULL, 10));
	seconds += seconds_on(CLOCK_MONOTONIC);
	printf("{\"per_s\": %f, \"hold_ns\": %f, \"waiting_share\": %f}\n",
	       (double)passes / seconds, (double)hold_ns / (double)passes,
	       1 - (double)work_ns / 1e9 / seconds_on(CLOCK_PROCESS_CPUTIME_ID));
}
