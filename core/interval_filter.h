// SPDX-License-Identifier: GPL-2.0-or-later
/* Is told of every interval on the machine, and passes on those that bear on a traced thread's
 * wait. */
#pragma once

#include "core/format/cpu_intervals.h"

struct cpu_intervals {
	struct recent_interval *recent; /* a ring */
	uint64_t added;
	int64_t wanted_until_ns; /* one that is under way, and began before this, is wanted
				  */
};

/* All zeroes, with the first two set, is ready for use. */
struct interval_filter {
	void (*keep)(void *context, const struct cpu_interval *interval);
	void *context;
	VEC(struct cpu_intervals) cpus;
	int64_t idle_wanted_until_ns;
};

/* A CPU's intervals come in the order of their ends, and before the slices that they delayed. */
void interval_filter_add(struct interval_filter *filter, const struct cpu_interval *interval);
void interval_filter_note_slice(struct interval_filter *filter, const struct slice *slice);
void interval_filter_deinit(struct interval_filter *filter);
