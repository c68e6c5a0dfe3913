// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns one thread's excerpt into the steps of one iteration. */
#pragma once

#include "model/program/program.h"
#include "model/sample/excerpt.h"

/* How the steps of one component name its tasks, hand-offs and mutexes. */
struct numbering {
	uint32_t *task_of;	    /* by thread id */
	uint32_t handoffs_before;   /* in the earlier excerpts */
	VEC(uint64_t) lock_objects; /* by mutex */
	const struct workload *workload;
	bool has_yields;
	double units_carried; /* from the earlier waits, that are yet to be marked */
};

void write_iteration(struct numbering *numbering, const struct thread_excerpt *thread,
		     step_vec *steps);
