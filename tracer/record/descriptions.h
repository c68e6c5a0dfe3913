// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the kernel's description of a thread into the trace's. */
#pragma once

#include "bpf/events.h"
#include "core/format/trace.h"
#include "tracer/record/cgroup.h"
#include "tracer/record/cpu_groups.h"

/* All zeroes, with the first three set and a writer for `cpu_groups`, is ready for use. */
struct describer {
	int64_t origin_ns;
	uint32_t possible_cpus, online_cpus;
	struct cgroup_names cgroups;
	struct cpu_groups cpu_groups;
};

void describer_deinit(struct describer *describer);

/* The caller passes the result to thread_deinit(). */
struct thread describe_thread(struct describer *describer, const struct thread_event *event);
