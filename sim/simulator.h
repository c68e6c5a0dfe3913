// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays a script by rt-app's rules on a toy scheduler, to see whether and how it would replay. */
#pragma once

#include "emit/lower/costs.h"
#include "model/metrics/profile.h"

struct dry_machine {
	uint32_t cpus;
	int64_t idle_exit_ns;
	struct costs costs;
	const struct thread *threads; /* by id, for their policies */
};

struct dry_task {
	double progress; /* how many of its waits it got through, over how many it was meant to */
	double early;	 /* wake-ups that found nobody waiting and were not queued, over the same */
};

struct simulation {
	uint64_t held_up; /* how often a signal made its sender wait */
	bool stalls;	  /* it deadlocks, or a part of it dies out */
	struct profile profile;
	VEC(struct dry_task) tasks;
};

/* Plays `length_ns` of a script whose costs have been deducted, and four passes at least. */
void simulation_init(struct simulation *run, const struct script *script,
		     const struct dry_machine *machine, int64_t length_ns);
void simulation_deinit(struct simulation *run);
