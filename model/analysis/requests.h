// SPDX-License-Identifier: GPL-2.0-or-later
/* Counts requests where they enter the program: from outside, or from a traced client. */
#pragma once

#include "model/analysis/groups.h"

/* When a unit came, and to which thread. */
struct arrival {
	int64_t time_ns;
	int64_t slept_ns; /* by that thread, before it */
	uint32_t thread;
};

typedef VEC(struct arrival) arrival_vec;

void arrivals_sort(arrival_vec *arrivals);

struct requests {
	bool are_from_outside;
	double *per_s_by_group; /* of round trips, by the group that reads them or is the client */
	double per_s;		/* of all; 0 if too few were seen */
	uint32_t round_trips;	/* in one unit */
	uint32_t clients;
	/*
	 * From a reply until the next request is there, as far as the trace shows it: one that
	 * finds its reader busy may have been waiting all along.
	 */
	double think_ns;
	double inner_think_ns;	    /* the same within a transaction */
	bool follow_replies;	    /* and not a clock: the loop is closed */
	struct histogram latencies; /* of whole units */
	arrival_vec arrivals;	    /* of units, with the samples laid end to end */
};

void requests_init(struct requests *requests, const struct grouping *grouping);
void requests_deinit(struct requests *requests);

static inline double requests_mean_think_ns(const struct requests *requests)
{
	return (requests->think_ns + (requests->round_trips - 1) * requests->inner_think_ns) /
	       requests->round_trips;
}

/*
 * Sets most[] to the most requests of traced threads that awaited a reply at once, from the threads
 * of each set. `set_of` is by thread, and may be NONE.
 */
void count_in_flight(const struct messages *messages, const uint32_t *set_of, uint32_t *most,
		     size_t sets);
