// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads acquisitions and holds from the writes to one word in one watch. */
#pragma once

#include "tracer/capture/locks/perf_events.h"
#include "tracer/capture/tallies.h"

/* An instruction that writes a word. It counts the values 0 and 1, of which one means free. */
struct write_site {
	uint64_t ip;
	uint32_t after[2];
	uint32_t before[2]; /* after the same thread's write before it */
};

/* What all the watches of a word have shown. */
struct watched_word {
	uint64_t address;
	uint8_t bytes;
	bool counts_down; /* so it is free at 1, as glibc's spinlock is; others are at 0 */
	uint32_t writes, trap_samples; /* that fell on a write, and so into its trap */
	VEC(struct write_site) sites;
};

typedef VEC(struct lock_event) lock_event_vec;

/* Adds a tally for each thread that has events. It sorts them; `span` is the tallies'. */
void tally_watch(struct watched_word *word, lock_event_vec *events, struct event_costs costs,
		 struct span span, struct tallies *tallies);
