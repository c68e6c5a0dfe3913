// SPDX-License-Identifier: GPL-2.0-or-later
/* Records the weights and limits of the cgroups that threads are scheduled in, v1 or v2. */
#pragma once

#include "core/format/trace_writer.h"

struct known_cpu_group {
	uint64_t kernel_id;
	uint32_t number;
};

/* All zeroes, with a writer, is ready for use. */
struct cpu_groups {
	struct trace_writer *writer;
	VEC(struct known_cpu_group) known;
	uint32_t written;
	bool has_quotas;
};

/* Its number in the trace, or 0 if it cannot be found. Writes it and its ancestors if they are new.
 */
uint32_t cpu_group_number(struct cpu_groups *groups, uint64_t kernel_id);
void cpu_groups_deinit(struct cpu_groups *groups);
