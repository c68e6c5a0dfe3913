// SPDX-License-Identifier: GPL-2.0-or-later
/* What --syscalls, --stacks and --memory recorded, summed over the span of a summary. */
#pragma once

#include "model/analysis/call_sites.h"
#include "model/analysis/groups.h"
#include "model/analysis/tallies.h"

struct stack_profile {
	struct call_sites sites;
	/* Heaviest first. TALLY_HEAP and TALLY_SLAB are summed over all threads, under NONE. */
	tally_vec sums[TALLY_KIND_COUNT];
	int64_t *kernel_ns; /* by thread: the part of its run time; NULL without --syscalls */
	tally_vec edge_ends, link_ends;
	bool partial; /* a limit was reached */
};

/* The functions in which wake-ups were most often sent and waited for. Empty if unknown. */
struct ends {
	const char *waker, *wakee;
};

void stack_profile_init(struct stack_profile *stack_profile, struct trace *trace,
			const struct grouping *grouping);
void stack_profile_deinit(struct stack_profile *stack_profile);

struct ends edge_ends(const struct stack_profile *stack_profile, const struct edge *edge);
struct ends link_ends(const struct stack_profile *stack_profile, const struct link *link);

/* The sums of one kind, with a group's index in place of each thread. The caller frees them. */
tally_vec sums_by_group(const struct stack_profile *stack_profile, const struct grouping *grouping,
			enum tally_kind kind);

/* Never below 0, though a span may free what was allocated before it. */
static inline uint64_t outstanding_bytes(const struct tally *tally)
{
	return tally->alloc_bytes - MIN(tally->free_bytes, tally->alloc_bytes);
}
