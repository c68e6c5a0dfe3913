// SPDX-License-Identifier: GPL-2.0-or-later
/* The groups and threads that a page has room for: all of them, or the busiest. */
#pragma once

#include "model/analysis/workload.h"

struct selection {
	index_vec groups, threads; /* ascending */
	/* By group and by thread id: the position in those, or NONE. */
	uint32_t *group_position, *thread_position;
	size_t threads_present;
};

/* Each selected thread is of a selected group, and each such group has one at least. */
void selection_init(struct selection *selection, const struct workload *workload);
void selection_deinit(struct selection *selection);
