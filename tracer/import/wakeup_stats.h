// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Statistics of each thread's wake-ups. An imported trace often does not say whether a thread, a
 * timer or another interrupt sent a wake-up; these statistics decide.
 */
#pragma once

#include "tracer/import/event_log.h"
#include "tracer/import/raw_slice.h"

/* How much an interval, or a sleep's length, changes from one wake-up to the next. */
struct jitter {
	int64_t last_ns;
	uint64_t repeats; /* values that nearly equal the one before */
	double change_ns;
};

struct task_wakeups {
	int64_t run_ns;
	struct span active; /* from its first wake-up to its last */
	uint64_t wakeups;
	uint64_t local_wakeups;
	uint64_t idle_wakeups; /* of ambiguous context, on an idle CPU */

	uint64_t sleep_count; /* blocks other than for io */
	int64_t woken_ns;
	struct jitter intervals, sleeps;
};

/* To initialise, zero it and set `log`. */
struct wakeup_stats {
	const struct event_log *log;
	VEC(struct task_wakeups) tasks;
	struct ambiguous_edge *edges;
};

void wakeup_stats_deinit(struct wakeup_stats *stats);

/* A track_visitor, whose context is a struct wakeup_stats. */
void wakeup_stats_add(void *context, const struct raw_slice *raw);

/*
 * Once all raw slices have been added: returns the slice with its cause decided. `waker_is_peer`
 * says whether its waker is among the imported threads.
 */
struct slice wakeup_stats_classify(const struct wakeup_stats *stats, const struct raw_slice *raw,
				   bool waker_is_peer);
