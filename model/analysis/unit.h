// SPDX-License-Identifier: GPL-2.0-or-later
/* The main unit of work: what the program's user counts, and where the network counts it. */
#pragma once

#include "model/analysis/network.h"

enum unit_kind {
	UNIT_REQUESTS, /* or transactions, at the boundary */
	UNIT_MESSAGES,
	UNIT_VISITS, /* inferred from wake-ups */
	UNIT_WORK,   /* none was seen, so microseconds of CPU time stand in */
};

struct unit_of_work {
	enum loop loop; /* LOOP_NONE if all is idle */
	enum unit_kind kind;
	const char *name; /* in the plural */
	double per_s;
	double *per_s_by_station;
	uint32_t clients; /* units in flight, in a closed loop that has a latency */
	double think_ns;  /* of those, for each unit */
	bool has_latency, is_periodic;
	bool is_forwarded; /* an arrival is a unit only if it is sent on */
	bool is_generated; /* it begins as it is sent: its sender's lateness is not the program's */
	struct histogram latencies; /* empty if unknown */
	index_vec path;		    /* the groups that it passes through, nearest first */
};

/* `group` is the one whose visits the user wants counted, or NONE. */
void find_unit(struct unit_of_work *unit, const struct network *network, uint32_t group);
void unit_deinit(struct unit_of_work *unit);

const char *loop_name(enum loop loop);

static inline bool unit_begins_in(const struct unit_of_work *unit, const struct network *network,
				  uint32_t thread)
{
	return network->station_of[thread] != NONE &&
	       unit->per_s_by_station[network->station_of[thread]];
}
