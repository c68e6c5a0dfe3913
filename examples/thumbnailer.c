// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A small program worth tracing: requests arrive at random, a pool of workers renders them, a
 * writer stores the results, and a heartbeat ticks on its own. It runs until it is ended.
 */
#include <err.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
	WORKERS = 3,
	MEAN_GAP_US = 4000,
	MEAN_RENDER_US = 900,
	HEARTBEAT_US = 20000
};

static sem_t requests;
static int results[2];

static double cpu_time_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void compute(double us)
{
	for (double end = cpu_time_us() + us; cpu_time_us() < end;)
		continue;
}

static double exponential(double mean, unsigned *seed)
{
	return -mean * log((rand_r(seed) + 1.0) / (RAND_MAX + 1.0));
}

static void *accept_requests(void *unused)
{
	for (unsigned seed = 1;;) {
		usleep((useconds_t)exponential(MEAN_GAP_US, &seed));
		compute(30);
		sem_post(&requests);
	}
	return unused;
}

static void *render(void *unused)
{
	for (unsigned seed = gettid(); sem_wait(&requests) == 0;) {
		compute(exponential(MEAN_RENDER_US, &seed));
		if (write(results[1], "", 1) != 1)
			err(1, "write");
	}
	return unused;
}

static void *store(void *unused)
{
	for (char result; read(results[0], &result, 1) == 1;)
		compute(100);
	return unused;
}

static void *beat(void *unused)
{
	for (;;) {
		usleep(HEARTBEAT_US);
		compute(200);
	}
	return unused;
}

static void start(const char *name, void *(*body)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, body, NULL) != 0)
		errx(1, "cannot start %s", name);
	pthread_setname_np(thread, name);
}

int main(void)
{
	if (sem_init(&requests, 0, 0) < 0 || pipe(results) < 0)
		err(1, "cannot set up");
	start("accept", accept_requests);
	for (int i = 0; i < WORKERS; i++)
		start("render", render);
	start("store", store);
	start("heartbeat", beat);
	pause();
}
