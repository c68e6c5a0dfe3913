// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows work from a timer or the outside, along the wake-ups that it causes, in the kept slices.
 */
#pragma once

#include "model/analysis/groups.h"

struct group_arrivals {
	double activations; /* but for those at a lock */
	double forwards;    /* wake-ups that its arrivals sent */
	double outside_waits, outside_wait_ns;
	struct histogram latencies; /* from each arrival to the end of all that it caused */
	struct histogram forwarded_latencies; /* of those that woke another thread */
	struct histogram intervals;	      /* from one of a thread's activations to the next */
};

typedef VEC(struct group_arrivals) arrivals_vec;

/* Fills an entry for each group. */
void follow_arrivals(arrivals_vec *by_group, const struct grouping *grouping);
void arrivals_deinit(arrivals_vec *by_group);
