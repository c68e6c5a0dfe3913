// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Plays a program on CPUs that are shared out evenly, to find deadlocks and the load. It has no
 * scheduler, and so says nothing of latency.
 */
#pragma once

#include "model/program/program.h"

struct dry_run {
	VEC(double) loads; /* by task, where 1 is a CPU */
	double units_per_s;
	uint32_t stalled; /* a task that waits for good and is not meant to, or NONE */
};

/* For `length_ns`, or less if that takes many steps. */
void dry_run(struct dry_run *result, const struct program *program, uint32_t cpus,
	     double length_ns);
void dry_run_deinit(struct dry_run *result);
