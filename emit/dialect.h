// SPDX-License-Identifier: GPL-2.0-or-later
/* A dialect is what one player can run: a row of capabilities, and a writer. */
#pragma once

#include "model/program/program.h"

/* How the player is to turn microseconds of work into turns of its loop. */
struct calibration {
	int32_t ns_per_loop; /* 0: it times itself on `cpu` */
	uint32_t cpu;
	double true_ns_per_loop; /* if it was measured, or 0 */
	double message_scale;	 /* what a message costs here, against params.h; likewise */
};

struct file_settings {
	const struct dialect *dialect;
	struct calibration calibration;
	int32_t duration_s; /* -1 for ever */
	bool keep_affinity;
	bool anonymize;
	const struct provenance_source *provenance; /* emit() sets it, in a copy of its own */
};

struct dialect {
	const char *name;
	const char *drops;    /* for a note, if the format is another tool's; or NULL */
	bool plays_elsewhere; /* so the rt-app that is installed here says nothing about it */
	bool has_queues;
	/* Its queues are the kernel's own, and it has births, yields and cgroups. */
	bool has_mechanisms;
	bool has_batch_and_idle; /* the policies */
	bool has_clamps;
	bool numbers_threads;	   /* it appends "-INDEX" to their names */
	bool opens_logs;	   /* one for each thread, even with logging off */
	bool lacks_shared_signals; /* two threads cannot wait for one: rt-app would never end */
	bool is_simulator; /* it has only work, sleeps, signals and nice, and they cost nothing */
	/* Replaces what the player lacks. */
	void (*rewrite)(struct program *program, const struct file_settings *settings);
	/* The caller frees the text. */
	char *(*write)(const struct program *program, const struct file_settings *settings);
};
