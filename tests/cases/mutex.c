// SPDX-License-Identifier: GPL-2.0-or-later
/* Three threads contend for one mutex, for half a second. */
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *contend(void *unused)
{
	for (;;) {
		pthread_mutex_lock(&lock);
		usleep(200);
		pthread_mutex_unlock(&lock);
		usleep(200);
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	for (int i = 0; i < 3; i++)
		pthread_create(&thread, NULL, contend, NULL);
	return usleep(500000);
}
