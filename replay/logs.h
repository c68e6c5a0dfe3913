// SPDX-License-Identifier: GPL-2.0-or-later
/* What rt-app logged: for each thread, a line for each phase that it finished. */
#pragma once

#include <stdio.h>

#include "core/error.h"
#include "core/memory.h"

/* Times are CLOCK_MONOTONIC. */
struct log_line {
	int64_t start_us, end_us;
	int64_t slack_us; /* from when the phase reached its timer until that was due */
};

typedef VEC(struct log_line) thread_log;

struct logs {
	VEC(thread_log) threads; /* in the order of the file */
	int64_t zero_us;	 /* when the replay's timers began */
	bool killed;		 /* so each log may lack its last lines */
};

/* Reads the logs of `threads` threads, and takes time zero from the stop task's. */
struct error *logs_read(struct logs *logs, const char *folder, uint32_t threads);
void logs_deinit(struct logs *logs);

void thread_log_read(thread_log *log, FILE *file);
