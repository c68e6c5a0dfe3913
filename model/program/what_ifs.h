// SPDX-License-Identifier: GPL-2.0-or-later
/* How many threads, clients and arrivals a replay has, where the user wants other than the traced.
 */
#pragma once

#include "model/program/demand.h"

struct thread_count {
	char group[GROUP_NAME_SIZE];
	uint32_t threads;
};

struct what_ifs {
	double work, rate;	/* factors */
	uint32_t clients, cpus; /* 0 for as many as were traced */
	VEC(struct thread_count) threads;
};

struct station_size {
	uint32_t threads;
	double rate_factor; /* of a source's visits, all its threads together */
	double most_per_s;  /* visits that a closed source is held to; 0 for no limit */
	double clients;	    /* outside, whose requests enter here */
	bool is_per_client;
};

struct sizes {
	VEC(struct station_size) stations;
	index_vec tokens; /* by credit */
	uint32_t clients, cpus;
};

static inline bool what_ifs_resize(const struct what_ifs *what_ifs)
{
	return what_ifs->clients || what_ifs->cpus || what_ifs->threads.len;
}

/* sizes_deinit() is due even after a failure. */
struct error *sizes_init(struct sizes *sizes, const struct workload *workload,
			 const demand_vec *demands, const struct what_ifs *what_ifs);
void sizes_deinit(struct sizes *sizes);

/* Whether more threads would share its work, and not each bring their own. */
bool station_shares_work(const struct station *station);
