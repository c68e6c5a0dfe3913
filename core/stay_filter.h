// SPDX-License-Identifier: GPL-2.0-or-later
/* Is told of every stay on the machine, and passes on those that bear on a traced thread's wait. */
#pragma once

#include "core/format/stays.h"

struct cpu_stays {
	struct recent_stay *recent; /* a ring */
	uint64_t added;
	int64_t wanted_until_ns; /* a stay that is under way now, and began before this, is wanted
				  */
};

/* All zeroes, with the first two set, is ready for use. */
struct stay_filter {
	void (*keep)(void *context, const struct stay *stay);
	void *context;
	VEC(struct cpu_stays) cpus;
	int64_t idle_wanted_until_ns;
};

/* A CPU's stays come in the order of their ends, and before the slices that they delayed. */
void stay_filter_add(struct stay_filter *filter, const struct stay *stay);
void stay_filter_note_slice(struct stay_filter *filter, const struct slice *slice);
void stay_filter_deinit(struct stay_filter *filter);
