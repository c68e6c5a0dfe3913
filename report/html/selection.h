// SPDX-License-Identifier: GPL-2.0-or-later
/* The groups and threads that a page has room for: all of them, or the busiest. */
#pragma once

#include "model/analysis/workload.h"

struct selection {
	index_vec groups, threads; /* ascending */
	/* By group and by thread id: the index in `groups` or `threads`, or NONE. */
	uint32_t *group_position, *thread_position;
	size_t threads_present;
};

/* Selected threads belong to selected groups, and each such group has at least one. */
void selection_init(struct selection *selection, const struct workload *workload);
void selection_deinit(struct selection *selection);
