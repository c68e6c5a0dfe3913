// SPDX-License-Identifier: GPL-2.0-or-later
/* One way to say a component in what a dialect has. */
#pragma once

#include "emit/dialect.h"
#include "emit/lower/what_ifs.h"
#include "emit/progress.h"

/* What all the components of one program are lowered with. */
struct lowering {
	const struct program *program;
	const struct file_settings *settings;
	struct what_ifs what_ifs;
	size_t most_tasks;		  /* past this many, large groups share one */
	const struct program *neighbours; /* to be added to a file, but to no simulation */
	double cost_scale;		  /* see struct host */
	struct progress *progress;
};

/* How one thread's wait for another is replayed. */
enum coupling {
	COUPLING_QUEUE,	  /* as the model has it */
	COUPLING_SIGNAL,  /* cycles are cut, and busy receivers need redundant wake-ups */
	COUPLING_BARRIER, /* keeps cycles, but holds up a sender that is early; no pools */
	COUPLING_NONE,	  /* every wait is timed: nothing can stall, and nobody wakes anybody */
};

/* Departures from the model that may replay better. */
enum approximation {
	ORDERED_LOCKS = 1 << 0, /* hand-overs keep their traced order, and are not contended for */
	TIMED_BIRTHS = 1 << 1,	/* threads are born by the clock */
	FORCED_GAPS = 1 << 2,	/* gaps too short for a timer are lengthened, not run through */
};

struct encoding {
	enum coupling coupling;
	bool pools; /* where that is a choice */
	unsigned approximations;
};

/* Shares of a component's waits that an encoding does not replay as they were. */
struct compromises {
	double cut;	      /* a peer ended them, but they are timed */
	double ordered_locks; /* hand-overs of locks, in their traced order */
	double unqueued;      /* their waker is early, and is lost or held up */
};

/* Marks the groups whose threads would share a task. Returns whether there are any. */
bool choose_pools(const struct lowering *lowering, const struct component *component, bool pools,
		  bool *pooled);

/* The share of the component's waits that the approximation would change. */
double approximation_reach(const struct component *component, enum approximation approximation);

/* Rewrites the component in place, but for its redundant wake-ups. Sets all but `unqueued`. */
struct error *encode(struct component *component, const struct lowering *lowering,
		     struct encoding encoding, struct compromises *compromises);
