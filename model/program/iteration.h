// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes one part of an excerpt as the ops of one lap. */
#pragma once

#include "model/program/compose.h"
#include "model/sample/excerpt.h"

/* What the laps of one script share. */
struct cast {
	const struct encoding *encoding;
	const uint32_t *task_of;    /* by thread id */
	const bool *self_timed;	    /* by task: its waits for peers are replayed as sleeps */
	uint32_t first_meeting;	    /* of the current excerpt */
	VEC(uint64_t) lock_objects; /* by mutex */
};

/* Whether a burst's trigger is replayed as a wait for a peer, unless that is cut. */
bool waits_for_peer(const struct encoding *encoding, const struct burst *burst);

/* The same for the other end. */
bool wakes_peer(const struct encoding *encoding, const struct post *post);
bool waits_for_clock(const struct encoding *encoding, const struct burst *burst);

/*
 * Appends ops that take length_ns when all goes as it was traced, so that laps can follow each
 * other. Without `own_clock`, every timed wait is a duration.
 */
void write_iteration(struct cast *cast, const struct thread_excerpt *part, int64_t length_ns,
		     bool own_clock, op_vec *ops);
