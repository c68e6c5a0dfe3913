// SPDX-License-Identifier: GPL-2.0-or-later
/* bursts SECONDS: four times a second, two workers get 30 requests of 2.5 ms. It prints their p99.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
	BURST = 30,
	PERIOD_NS = 250000000,
	WORK_NS = 2500000,
	MOST_REQUESTS = 1 << 16
};

static int queue[2];
static long latencies_ns[MOST_REQUESTS];
static atomic_int served;

static long clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void *serve(void *unused)
{
	for (long due_ns; read(queue[0], &due_ns, sizeof(due_ns)) > 0;) {
		long end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + WORK_NS;

		while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
			continue;
		latencies_ns[served++] = clock_ns(CLOCK_MONOTONIC) - due_ns;
	}
	return unused;
}

static int compare(const void *left, const void *right)
{
	long a = *(const long *)left, b = *(const long *)right;

	return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
	long bursts = 4 * (argc > 1 ? strtol(argv[1], NULL, 10) : 2),
	     due_ns = clock_ns(CLOCK_MONOTONIC);
	pthread_t workers[2];
	long p99_ns;

	if (bursts < 1 || bursts > MOST_REQUESTS / BURST || pipe(queue) < 0)
		return 2;
	for (int i = 0; i < 2; i++)
		pthread_create(&workers[i], NULL, serve, NULL);
	while (bursts--) {
		due_ns += PERIOD_NS;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ due_ns / 1000000000, due_ns % 1000000000 },
				NULL);
		for (int i = 0; i < BURST; i++) {
			if (write(queue[1], &due_ns, sizeof(due_ns)) < 0)
				return 1;
		}
	}
	close(queue[1]);
	for (int i = 0; i < 2; i++)
		pthread_join(workers[i], NULL);
	qsort(latencies_ns, served, sizeof(*latencies_ns), compare);
	p99_ns = latencies_ns[served * 99 / 100];
	printf("p99 %.2f ms\n", (double)p99_ns / 1e6);
}
