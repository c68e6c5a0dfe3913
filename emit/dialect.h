// SPDX-License-Identifier: GPL-2.0-or-later
/* A dialect is what one player can run: a row of capabilities, and a writer. */
#pragma once

#include "model/program/program.h"

/* How the player is to turn microseconds of work into turns of its loop. */
struct calibration {
	int32_t ns_per_loop; /* 0: it times itself on `cpu` */
	uint32_t cpu;
	double true_ns_per_loop; /* if it was measured, or 0 */
};

struct file_settings {
	const struct dialect *dialect;
	struct calibration calibration;
	int32_t duration_s; /* -1 for ever */
	bool keep_affinity;
	bool anonymize;
};

struct dialect {
	const char *name;
	bool has_queues;
	bool has_batch_and_idle; /* the policies */
	bool has_clamps;
	bool numbers_threads;	     /* it appends "-INDEX" to their names */
	bool opens_logs;	     /* one for each thread, even with logging off */
	bool hangs_on_shared_signal; /* at its end, if two threads wait for one */

	/* The text of a lowered program, or NULL if it is too long. The caller frees it. */
	char *(*write)(const struct program *program, const struct file_settings *settings);
};

/* The nearest parameters that the dialect has. */
struct sched_params dialect_sched(const struct dialect *dialect, const struct sched_params *traced);
