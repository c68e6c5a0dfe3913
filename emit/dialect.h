// SPDX-License-Identifier: GPL-2.0-or-later
/* What each version of rt-app can run. */
#pragma once

#include "model/program/program.h"

enum dialect {
	DIALECT_1_0,
	DIALECT_UPSTREAM,
};

const char *dialect_name(enum dialect dialect);

/* How rt-app is to turn microseconds of `run` into turns of its loop. */
struct calibration {
	int32_t ns_per_loop; /* 0: rt-app times itself on `cpu` */
	uint32_t cpu;
	double true_ns_per_loop; /* if it was measured, or 0 */
};

/* The nearest parameters that the dialect has. */
struct sched_params dialect_sched(enum dialect dialect, const struct sched_params *traced);

/* Whether setting them takes root, or CAP_SYS_NICE. */
bool sched_needs_root(const struct sched_params *sched);
