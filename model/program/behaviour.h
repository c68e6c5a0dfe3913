// SPDX-License-Identifier: GPL-2.0-or-later
/* What a station does in a visit, as whole counts: in its usual visits together, and in a rare one.
 */
#pragma once

#include "model/program/program.h"
#include "model/program/what_ifs.h"

/* What a player can do, and how much room it has. */
struct script_options {
	size_t visits;		/* in a busy station's script */
	int64_t timer_slack_ns; /* of threads that are not real-time */
	bool has_yields;
	bool has_births;
	bool has_spinning;
};

enum pause {
	PAUSE_IO,
	PAUSE_SLEEP,
	PAUSE_THINK,   /* of an outside client that has a thread to itself */
	PAUSE_PACE,    /* for clients that share one */
	PAUSE_TIMEOUT, /* or any other wake-up that found nothing to do */
	PAUSE_YIELD,
	PAUSE_COUNT
};

struct action {
	double per_visit;
	uint32_t usual, rare;
	double mean_ns;		       /* of a pause */
	const struct histogram *times; /* its spread, or NULL */
};

struct behaviour {
	double visits_per_s; /* with the whole counts of those that send to it */
	uint32_t visits;     /* the usual ones */
	uint64_t turns;	     /* through those, for each rare visit; 0 if there is none */
	uint32_t threads;    /* that have anything to do */
	bool has_steady_arrivals, has_bursts, has_tail;
	struct action pauses[PAUSE_COUNT];
	VEC(struct action) sends;  /* by route */
	VEC(struct action) passes; /* by the station's locks; the time is that of a hold */
	double waiting_load;	   /* the part of its load that those bring back by themselves */
	bool yields_in_hold;
};

typedef VEC(struct behaviour) behaviour_vec;

/* All that a script is made from. */
struct script_source {
	const struct workload *workload;
	const demand_vec *demands;
	const struct sizes *sizes;
	const struct what_ifs *what_ifs;
	struct script_options options;
};

/* By station. */
behaviour_vec find_behaviours(const struct script_source *source);
void behaviours_deinit(behaviour_vec *behaviours);

int64_t station_timer_slack_ns(const struct script_source *source, const struct station *station);
