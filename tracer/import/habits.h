// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How each thread is usually woken. A foreign trace often leaves the cause of one wake-up open, and
 * these settle it.
 */
#pragma once

#include "tracer/import/tracker.h"

/* A quantity that comes with each wake-up, and how much it changes from one to the next. */
struct steadiness {
	int64_t last_ns;
	uint64_t repeats; /* of nearly the value before */
	double change_ns;
};

struct habit {
	int64_t run_ns;
	struct span active; /* from its first wake-up to its last */
	uint64_t wakeups;
	uint64_t local_wakeups;
	uint64_t idle_wakeups; /* in doubt, but that no thread can have sent */

	uint64_t sleep_count; /* blocks other than for io */
	int64_t woken_ns;
	struct steadiness intervals, sleeps;
};

/* All zeroes, with a journal, is an empty one. */
struct habits {
	const struct journal *journal;
	VEC(struct habit) tasks;
	struct doubtful_edge *edges;
};

void habits_deinit(struct habits *habits);

/* A track_visitor, whose context is the habits. */
void habits_note(void *context, const struct stay *stay);

/*
 * Once all stays have been noted: the slice, with its wake-up judged. `waker_is_peer` says whether
 * the stay's waker is among the imported threads.
 */
struct slice habits_judge(const struct habits *habits, const struct stay *stay, bool waker_is_peer);
