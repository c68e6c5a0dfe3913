// SPDX-License-Identifier: GPL-2.0-or-later
/* What the sampled connections of a client or a server say about its units of work. */
#pragma once

#include "model/analysis/groups.h"

struct requests {
	uint32_t round_trips; /* in one unit */
	uint32_t in_flight;   /* the most that were awaiting a reply at once */
	double count;	      /* of round trips */
	bool follow_replies;  /* a request comes when the last reply does, and not by a clock */
	struct histogram latencies; /* of whole units, as the group saw them */
	time_vec gaps_ns;	    /* from the start of one unit to that of the next, in order */
};

/* Looks at the requests that the group sends or, for a server, receives. */
void requests_init(struct requests *requests, const struct grouping *grouping, uint32_t group,
		   bool is_server);
void requests_deinit(struct requests *requests);
