// SPDX-License-Identifier: GPL-2.0-or-later
/* What each station asks of the machine: its work, and its waits that no scheduler can shorten. */
#pragma once

#include "model/analysis/workload.h"

typedef VEC(double) gap_vec;

/* A lasting part of the span in which a station goes on alike. */
struct segment {
	double length_ns;
	double rate_factor, load_factor; /* against those of the whole span */
	struct histogram bursts;	 /* the work with which its visits begin */
	gap_vec gaps_ns; /* between its arrivals, in order; or the sleeps, if those end in them */
};

/* Work is less what blocking and waking cost in the trace, since a player pays for its own. */
struct demand {
	double load, cost_load; /* where 1 is a CPU; the second is what was taken out */
	double cost_ns;		/* that was taken from each activation, on average */
	double timer_ns; /* what a sleep costs a player, beyond the wake-up that it stands for */
	VEC(struct segment) segments;
	struct histogram later_bursts; /* after a reply, io or a sleep within a visit */
	struct histogram io_waits, sleeps, message_waits;
	bool has_services; /* its bursts are the work between messages, whenever it blocked */
	int64_t first_arrival_ns;
	double send_position, reply_position; /* within a burst, from 0 to 1 */
	double hold_ns;			      /* of its lock */
};

typedef VEC(struct demand) demand_vec;

/* By station. `cost_scale` is what blocking costs on the playing machine, against params.h. */
demand_vec measure_demands(struct workload *workload, double cost_scale);
void demands_deinit(demand_vec *demands);

/* With each traced burst so many times as long. */
static inline double demand_load(const struct demand *demand, double factor)
{
	return MAX((demand->load + demand->cost_load) * factor - demand->cost_load, 0);
}

/* The CPU time that it takes to block and come back, on a CPU that idles for so long. */
double block_cost_ns(double idle_ns);

/* Puts the work of single messages in place of the bursts, if enough of them were seen. */
void demand_use_services(struct demand *demand, const struct histogram *services);
