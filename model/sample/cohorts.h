// SPDX-License-Identifier: GPL-2.0-or-later
/* Periodic threads that are too many for a task each are played by a few of their like. */
#pragma once

#include "model/analysis/workload.h"

/* Threads of one group with about the same period. */
struct cohort {
	uint32_t model;	     /* the one that is sampled */
	uint32_t threads;    /* that it stands for; 0 where there is no cohort */
	double work_factor;  /* their mean CPU time, over its own */
	bool wakes_together; /* or else their phases are spread over the period */
};

typedef VEC(struct cohort) cohort_vec;

/* Appends at most `most`, or none if the threads are pinned differently. */
void find_cohorts(const struct workload *workload, const struct group *group, size_t most,
		  cohort_vec *cohorts);
