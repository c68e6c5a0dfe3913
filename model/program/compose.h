// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns windows into a script, in one of several encodings. */
#pragma once

#include "model/program/program.h"
#include "model/sample/windows.h"

/* How one thread's wait for another is replayed. */
enum coupling {
	/* Posts to an inbox that keeps them. True to the program, where the replayer has it. */
	COUPLING_QUEUED,
	/* Posts that are lost if nobody waits. Cycles are cut, or one loss would stop them for
	 * good. */
	COUPLING_LOSSY,
	/* Both threads meet at every hand-off. Keeps cycles, but holds up a waker that is early. */
	COUPLING_LOCKSTEP,
	/* Every wait is put on a timer. Nothing can stall, and nobody wakes anybody. */
	COUPLING_NONE,
};

/* Departures from the plain reading of a trace, which may replay better. */
enum approximation {
	ORDERED_LOCKS = 1 << 0, /* hand-overs are waits for a peer, not contention for a mutex */
	TIMED_BIRTHS = 1 << 1,	/* threads are born by the clock, not woken by their parent */
	FORCED_GAPS = 1 << 2,	/* gaps too short for a timer are lengthened, not run through */
	ONE_WINDOW = 1 << 3,	/* changes over time are left out, for a larger sample */
};

struct encoding {
	enum coupling coupling;
	const bool *pooled; /* by group: its threads share one task. Not with COUPLING_LOCKSTEP. */
	bool pools_queue;   /* whatever the coupling */
	unsigned approximations;
	int64_t shortest_block_ns; /* on a timer */
	bool once;		   /* the script is played one time */
	double repeat_share;	   /* of the windows' repeats: less than 1 for a short rehearsal */
};

struct error *compose_script(struct script *script, const struct wakeup_index *index,
			     const window_vec *windows, const struct encoding *encoding);
