// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread beside the tracer's own. */
#pragma once

#include <pthread.h>

#include "core/error.h"

struct worker_thread {
	pthread_t id;
	bool running;
};

/* It takes no signals, which are meant to interrupt the tracer's sleep. */
struct error *worker_thread_start(struct worker_thread *thread, void *(*run)(void *),
				  void *context);

/* Does nothing unless it is running. */
void worker_thread_join(struct worker_thread *thread);
