// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a trace's activations once, so that programs of any size can be built from them. */
#pragma once

#include "model/sample/wakeup_index.h"

struct sampling_options {
	bool exact;	     /* every activation is kept, and played once */
	bool plays_messages; /* the player can; otherwise every component is played by its wake-ups
			      */
	bool has_queues;     /* the player has: a stream needs them to be played by messages */
	bool has_yields; /* the player has; otherwise they and spinning are work like any other */
	size_t activations;	/* about how many a program will hold */
	size_t most_solos;	/* a larger periodic group is sampled as one */
	const bool *keep_whole; /* by group: its threads stay in one component */
};

/* It points into itself, so it must not be moved. */
struct sampled_trace {
	struct sampling_options options;
	struct timeline timeline;
	wakeup_index_vec indexes; /* one for each wake component, by first thread */
};

/* sampled_trace_deinit() is due even after a failure. */
struct error *sample_trace(struct sampled_trace *sampled, struct workload *workload,
			   struct sampling_options options);
void sampled_trace_deinit(struct sampled_trace *sampled);

/* Gives each index an equal share, or as much as it has a use for. The caller frees the result. */
size_t *share_out_activations(const struct sampled_trace *sampled, size_t activations);

/* How many activations all the indexes have a use for. */
size_t activations_needed(const struct sampled_trace *sampled);
