// SPDX-License-Identifier: GPL-2.0-or-later
/* lock_holder SECONDS: four threads serve requests, and a third of each is under one spinlock. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pthread_spinlock_t lock;
static atomic_long requests;
static double start_s, length_s;

static double now_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void compute(long turns)
{
	for (unsigned long value = 1; turns--; value = value * value + 1)
		__asm__ volatile("" : "+r"(value));
}

static void *serve(void *unused)
{
	while (now_s() < start_s + length_s) {
		compute(60000);
		pthread_spin_lock(&lock);
		compute(30000);
		pthread_spin_unlock(&lock);
		requests++;
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];

	length_s = argc > 1 ? strtod(argv[1], NULL) : 2;
	start_s = now_s();
	pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, serve, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	printf("%.1f requests/s\n", (double)requests / (now_s() - start_s));
}
