// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * stall frames: works for 1 ms, 60 times a second.
 * stall hog: takes the CPU at a real-time priority, once, for 150 ms from just before a frame.
 * Both run on CPU 0, under their argument's name.
 */
#include <err.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#define FRAME_NS 16666667
#define MS 1000000

static int64_t read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void await_frame(int64_t early_ns, int skipped)
{
	int64_t ns = (read_ns(CLOCK_MONOTONIC) / FRAME_NS + 1 + skipped) * FRAME_NS - early_ns;

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
			&(struct timespec){ ns / 1000000000, ns % 1000000000 }, NULL);
}

static void work(int64_t ns)
{
	for (int64_t until_ns = read_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
	     read_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns;)
		continue;
}

int main(int argc, char **argv)
{
	cpu_set_t cpus;

	if (argc != 2)
		errx(2, "usage: stall frames|hog");
	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) < 0 || prctl(PR_SET_NAME, argv[1]) < 0)
		err(1, "cannot move to CPU 0");
	while (strcmp(argv[1], "frames") == 0) {
		await_frame(0, 0);
		work(MS);
	}
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 50 }) < 0)
		err(1, "cannot take a real-time priority");
	await_frame(MS, 1);
	work(150 * MS);
	return 0;
}
