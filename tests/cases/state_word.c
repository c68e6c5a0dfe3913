// SPDX-License-Identifier: GPL-2.0-or-later
/* A condition of the program's own, which waits on the value 2 as a mutex does: 1,000 jobs a
 * second. */
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	HAS_JOB = 1,
	IS_WAITING
};

static int state;

static void *serve(void *unused)
{
	for (;;) {
		if (__atomic_exchange_n(&state, IS_WAITING, __ATOMIC_SEQ_CST) != HAS_JOB)
			syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, IS_WAITING, NULL);
		else
			for (volatile int i = 0; i < 100000; i++)
				continue;
	}
	return unused;
}

int main(void)
{
	struct timespec due;
	pthread_t thread;

	pthread_create(&thread, NULL, serve, NULL);
	clock_gettime(CLOCK_MONOTONIC, &due);
	for (int i = 0; i < 2000; i++) {
		due.tv_sec += (due.tv_nsec + 1000000) / 1000000000;
		due.tv_nsec = (due.tv_nsec + 1000000) % 1000000000;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		__atomic_store_n(&state, HAS_JOB, __ATOMIC_SEQ_CST);
		syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
	}
}
