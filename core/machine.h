// SPDX-License-Identifier: GPL-2.0-or-later
/* The machine that wlsynth is running on. */
#pragma once

#include "core/format/trace.h"

/* The name of the one that is loaded, or NULL. The caller frees it. */
char *sched_ext_scheduler(void);

/* Release it with machine_deinit(). What cannot be found out is left empty. */
void machine_describe(struct machine *machine, const char *source);

/* Appends the CPUs of the highest capacity, unless all have it. */
void machine_list_biggest_cpus(const struct machine *machine, index_vec *cpus);

/* The same for this machine, among the CPUs that the caller may use. */
index_vec biggest_usable_cpus(void);

/* Appends the CPUs of a list such as "0-3,8", up to the first fault in it. */
void cpu_list_parse(const char *list, index_vec *cpus);
/* The other way, each CPU once and in order. The caller frees it. */
char *cpu_list_format(const index_vec *cpus);
