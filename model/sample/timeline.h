// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each thread's activations, in memory. Of a component with too many, evenly spaced stretches are
 * kept and joined up, so that the rest of the model sees a shorter trace of the same workload.
 * Times in which records were lost are left out in the same way.
 */
#pragma once

#include "model/sample/wake_component.h"

struct activation {
	int64_t ready_ns, end_ns;
	int64_t work_ns;
	uint64_t object;
	uint32_t waker;
	uint8_t cause; /* enum cause */
	uint8_t wait;  /* enum wait */
	bool whole;    /* both its wake-up and its block were seen */
};

/* A stay on a CPU. */
struct run {
	int64_t start_ns, end_ns;
	int64_t total_work_ns; /* the thread's, up to end_ns */
	bool yielded;
};

/* Times count from the start of the workload's span, and leave out what was not kept. */
struct track {
	VEC(struct activation) activations;
	VEC(struct run) runs;
	int64_t length_ns;
	double kept; /* the share of the span that the track covers */
};

struct timeline {
	const struct workload *workload;
	VEC(struct track) tracks; /* by thread id */
	uint32_t cpus;		  /* how many the threads ran on */
	int64_t idle_exit_ns;	  /* how long a wake-up typically took when it had a CPU to go to */
};

/* Keeps about `limit` activations at most. */
void timeline_init(struct timeline *timeline, struct workload *workload,
		   const wake_component_vec *components, double limit);
void timeline_deinit(struct timeline *timeline);

/* The work done up to a time. */
int64_t track_work_at(const struct track *track, int64_t time_ns);

/* How many activations began before a time. */
size_t track_count_before(const struct track *track, int64_t time_ns);

/* All of a component's tracks have one length. */
static inline const struct track *first_track(const struct timeline *timeline,
					      const struct wake_component *component)
{
	return &timeline->tracks.at[component->threads.at[0]];
}
