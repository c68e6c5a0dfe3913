// SPDX-License-Identifier: GPL-2.0-or-later
/* Who delayed whom: what each group waited behind, the longest waits, and the slowest requests. */
#pragma once

#include "model/stalls/slow_requests.h"

/* A long wait for a CPU. */
struct delay {
	struct cpu_wait wait;
	chain_vec chain; /* from its waker back */
	struct span cut; /* holds it, and what led to it */
};

struct group_waiting {
	int64_t total_ns;
	culprit_vec
		culprits; /* estimated; a traced one's id is its group. Empty for a lesser group */

	/* If they were asked for. Each is empty if the group has none. */
	struct cpu_wait longest_latency;
	struct span longest_burst;
	uint32_t longest_burst_thread;
};

struct stall_wishes {
	size_t worst; /* how many delays, and how many requests */
	const uint32_t
		*extremes; /* by group: NONE unless they are wanted; or NULL for none at all */
};

struct stalls {
	VEC(struct group_waiting) groups;
	VEC(struct delay) delays;  /* longest first */
	slow_request_vec requests; /* likewise */
};

void stalls_init(struct stalls *stalls, struct workload *workload, struct stall_wishes wishes);
void stalls_deinit(struct stalls *stalls);
