// SPDX-License-Identifier: GPL-2.0-or-later
/* Who is paying for BPF: the share of each process's CPU time that goes to each program. */
#pragma once

#include <signal.h>

#include "core/statistics.h"
#include "tracer/cost/programs.h"

struct process_overhead {
	uint32_t pid;
	char name[16];
	double cpu_ns;
	double *shares; /* by program, from 0 to 1 */
};

struct program_overhead {
	const char *unavailable;  /* why its split among the processes is not known, or NULL */
	struct statistics shares; /* over the processes */
};

struct overhead {
	int64_t duration_ns;
	bool by_cycles;
	uint64_t lost_samples;
	struct program_list list;
	struct program_overhead *programs;	/* as in `list` */
	VEC(struct process_overhead) processes; /* the busiest first */
};

/* Ends early once *stop is set. overhead_deinit() is due even after a failure. */
struct error *overhead_measure(struct overhead *overhead, int64_t duration_ns,
			       const volatile sig_atomic_t *stop);
void overhead_deinit(struct overhead *overhead);
