// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays a program on a simulated scheduler, to see whether and how it would replay. */
#pragma once

#include "model/program/program.h"

struct task_outcome {
	double progress; /* how many of its waits it got through, over how many it was meant to */
	double early;	 /* wake-ups that found nobody waiting and were not queued, over the same */
	double load;	 /* its threads' CPU time, over the time played */
};

struct simulation {
	bool stalls;	  /* it deadlocks, or a part of it dies out */
	uint64_t held_up; /* how often a signal made its sender wait */
	double units_per_s;
	struct histogram latencies; /* of an open loop's units */
	struct profile profile;
	VEC(struct task_outcome) tasks; /* of all the components, in order */
};

/* Plays the components together for `length_ns`, and for a few passes at least. */
void simulate(struct simulation *simulation, const struct component *components, size_t count,
	      const struct host *host, int64_t length_ns);

/* For just that long, which may be too short to tell a stall. */
void simulate_briefly(struct simulation *simulation, const struct component *components,
		      size_t count, const struct host *host, int64_t length_ns);
void simulation_deinit(struct simulation *simulation);
