// SPDX-License-Identifier: GPL-2.0-or-later
/* How much of this process's CPUs went to others while it played a file. */
#pragma once

#include <sched.h>

#include "core/util.h"

/* Totals since boot, over the CPUs that this process may use. */
struct cpu_reading {
	int64_t at_ns;
	uint32_t cpus;	   /* 0 if nothing could be read */
	int64_t unused_ns; /* idle, or in interrupts, of which a replay causes its share */
	int64_t stolen_ns;
	int64_t self_ns, children_ns; /* of this process, and of its reaped descendants */
};

/* Each is a mean, where 1 is one whole CPU. */
struct foreign_load {
	uint32_t cpus;
	double tasks;
	double stolen; /* by a hypervisor */
};

struct cpu_reading cpu_reading_now(void);

/* Adds the lines of /proc/stat that are about these CPUs. */
void cpu_reading_add_stat(struct cpu_reading *reading, const char *stat, const cpu_set_t *cpus);

struct foreign_load foreign_load_between(const struct cpu_reading *first,
					 const struct cpu_reading *last);

/* Whether it is enough to move a replay's scores by more than they vary anyway. */
bool foreign_load_disturbs(const struct foreign_load *load);
