// SPDX-License-Identifier: GPL-2.0-or-later
/* From a workload to a file: builds the program, rewrites it for a dialect, and writes it. */
#pragma once

#include "emit/dialects.h"
#include "model/program/dry_run.h"
#include "model/program/what_ifs.h"

struct emit_options {
	struct file_settings settings;
	struct dialect installed; /* settings.dialect may point here */
	double cost_scale;	  /* see measure_demands() */
	bool exact, neighbours;
	size_t max_size;
	struct what_ifs what_ifs;
};

struct emitted {
	char *text;
	struct program program; /* what the text says */
	struct dry_run dry_run; /* of that, on the CPUs that it is meant for */
};

/* All but the dialect and the duration. */
struct emit_options emit_defaults(void);

/* To the nearest second, but at least one: rt-app takes 0 as for ever. */
int32_t whole_seconds(int64_t ns);

/* emitted_deinit() is due even after a failure. */
struct error *emit(struct emitted *emitted, struct workload *workload,
		   const struct emit_options *options);
void emitted_deinit(struct emitted *emitted);
