// SPDX-License-Identifier: GPL-2.0-or-later
/* The main unit of work: what the program's user counts, and what drives it. */
#pragma once

#include "model/analysis/groups.h"

enum loop {
	LOOP_NONE,   /* no unit was found */
	LOOP_OPEN,   /* units arrive at their own times, and queue when they are late */
	LOOP_CLOSED, /* a unit begins when another ends */
};

/* What a unit is told by. */
enum unit_evidence {
	UNIT_BY_WAKEUPS,  /* inferred: one that woke nobody was not seen */
	UNIT_BY_REQUESTS, /* that a traced client sends */
	UNIT_BY_OUTSIDE_REQUESTS,
	UNIT_BY_STREAM,
};

struct unit_of_work {
	enum loop loop;
	enum unit_evidence evidence;
	const char *name; /* in the plural */
	double per_s;
	uint32_t round_trips; /* in each, if it is told by requests */
	uint32_t in_flight;   /* likewise */
	bool is_periodic;
	bool is_forwarded; /* an arrival is a unit only if it wakes another thread */
	bool is_generated; /* at random times by a thread with a timer: each of its hand-offs is one
			    */
	bool has_pauses; /* its arrivals end a client's pauses after replies, and so slip with those
			  */
	uint32_t leader; /* the one thread of the source that counts units, or NONE for all */
	struct histogram latencies; /* empty if unknown */
	time_vec gaps_ns;	    /* between the requests of a traced client that has a clock */
	index_vec sources;	    /* the groups in which units begin */
	index_vec path;		    /* the groups that they pass through, nearest first */
	double work_ns;		    /* of all the groups that are linked to those */
};

/* unit_deinit() is due even after a failure. */
struct error *find_unit(struct unit_of_work *unit, const struct grouping *grouping);
void unit_deinit(struct unit_of_work *unit);

const char *loop_name(enum loop loop);

/* A client's pauses are played and scored as arrivals are, but its loop is closed. */
static inline enum loop unit_true_loop(const struct unit_of_work *unit)
{
	return unit->has_pauses ? LOOP_CLOSED : unit->loop;
}

/* Of the threads in whose waits a closed loop's units are counted. */
static inline const struct thread_summary *unit_source_totals(const struct unit_of_work *unit,
							      const struct grouping *grouping)
{
	return unit->leader == NONE ? &grouping->groups.at[unit->sources.at[0]].totals
				    : &grouping->summary->threads.at[unit->leader];
}

static inline bool unit_begins_in(const struct unit_of_work *unit, const struct grouping *grouping,
				  uint32_t thread)
{
	return unit->leader == NONE ? indices_hold(&unit->sources, grouping->group_of[thread])
				    : thread == unit->leader;
}

static inline bool unit_has_outside_client(const struct unit_of_work *unit)
{
	return unit->loop == LOOP_CLOSED && unit->evidence == UNIT_BY_OUTSIDE_REQUESTS;
}
