// SPDX-License-Identifier: GPL-2.0-or-later
/* A child process that times a fixed operation on one CPU, so that probes can be aimed at it. */
#pragma once

#include <sys/types.h>

#include "core/error.h"

enum operation {
	OPERATION_SWITCH,  /* one of two threads that pass a byte back and forth gives way to the
			      other */
	OPERATION_SYSCALL, /* getppid() */
	OPERATION_USLEEP,  /* usleep(1000) */
	OPERATION_CALL,	   /* labs(), which takes a nanosecond or two */
	OPERATION_COUNT,
};

struct worker {
	pid_t pid;
	int socket;
};

/* Returns once its threads are ready. Its main thread only waits for the others. */
struct error *worker_start(struct worker *worker, enum operation operation, uint64_t count);
void worker_release(const struct worker *worker);

/* Waits for the time that all of the operations took. */
struct error *worker_result(const struct worker *worker, int64_t *total_ns);
void worker_deinit(struct worker *worker);

/* The libc function that an operation calls, or NULL. */
const void *operation_function(enum operation operation);
