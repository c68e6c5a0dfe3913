// SPDX-License-Identifier: GPL-2.0-or-later
/* From a workload to a file: samples it, builds the program, lowers that, and writes it. */
#pragma once

#include "emit/forecast.h"
#include "emit/lower/lower.h"
#include "model/analysis/workload.h"

struct thread_count {
	char group[GROUP_NAME_SIZE];
	uint32_t threads;
};

struct emit_options {
	struct file_settings settings;
	struct dialect installed; /* settings.dialect may point here */
	double cost_scale;	  /* see struct host */
	bool exact, neighbours;
	size_t max_size;
	double scale_work, scale_rate;
	VEC(struct thread_count) thread_counts;
	const struct notifier *notifier; /* for progress; or NULL */
};

struct emitted {
	char *text;
	struct lowered lowered; /* what the text says */
	size_t activations;	/* that it had room for */
	size_t *shares;		/* of those, by component */
	struct forecast forecast;
};

/* All but the dialect and the duration. */
struct emit_options emit_defaults(void);

/* To the nearest second, but at least one: rt-app takes 0 as for ever. */
int32_t whole_seconds(int64_t ns);

/* emitted_deinit() is due even after a failure. */
struct error *emit(struct emitted *emitted, struct workload *workload,
		   const struct emit_options *options);
void emitted_deinit(struct emitted *emitted);
