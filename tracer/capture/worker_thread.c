// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/worker_thread.h"

#include <signal.h>

struct error *worker_thread_start(struct worker_thread *thread, void *(*run)(void *), void *context)
{
	sigset_t all, before;
	int errnum;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errnum = pthread_create(&thread->id, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	thread->running = !errnum;
	return errnum ? error_os(errnum, "cannot start a thread") : NULL;
}

void worker_thread_join(struct worker_thread *thread)
{
	if (thread->running)
		pthread_join(thread->id, NULL);
	thread->running = false;
}
