// SPDX-License-Identifier: GPL-2.0-or-later
/* A dialect is what one player can run: a row of capabilities, and a writer. */
#pragma once

#include "model/program/program.h"

/* rt-app counts microseconds in 32 bits. */
#define LONGEST_WAIT_NS ((int64_t)INT32_MAX * NS_PER_US)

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
	const struct origin *origin; /* emit() sets it, in a copy of its own */
};

struct dialect {
	const char *name;
	const char *drops;    /* for a note, if the format is another tool's; or NULL */
	bool plays_elsewhere; /* so the rt-app that is installed here says nothing about it */
	bool has_queues;
	/* Its queues are the kernel's own, it has no other waits, and it has births, yields and
	 * cgroups. */
	bool has_mechanisms;
	bool has_batch_and_idle; /* the policies */
	bool has_clamps;
	bool numbers_threads;	   /* it appends "-INDEX" to their names */
	bool opens_logs;	   /* one for each thread, even with logging off */
	bool lacks_shared_signals; /* two threads cannot wait for one: rt-app would never end */
	bool is_simulator; /* it has only work, sleeps, signals and nice, and they cost nothing */

	/* The text of a lowered program, or NULL if it is too long. The caller frees it. */
	char *(*write)(const struct program *program, const struct file_settings *settings);
};

/* Without queues, messages go by mutexes, and a player that cancels its threads hangs on those. */
static inline bool dialect_plays_messages(const struct dialect *dialect)
{
	return dialect->has_queues || !dialect->lacks_shared_signals;
}

/* The nearest parameters that the dialect has. */
struct sched_params dialect_sched(const struct dialect *dialect, const struct sched_params *traced);
