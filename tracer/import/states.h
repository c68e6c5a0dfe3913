// SPDX-License-Identifier: GPL-2.0-or-later
/* What a printed prev_state means, which depends on the kernel and on what printed it. */
#pragma once

#include "tracer/import/event.h"

/* What a whole trace shows of its kernel's state numbering. It starts zeroed. */
struct state_scheme {
	uint64_t idle_switches;
	uint64_t idle_sleeps;
	bool has_later_states; /* than R and S */
	bool preempts_with_1024;
};

void state_scheme_note(struct state_scheme *scheme, const struct event *event);

/*
 * Linux 4.14.64 to 4.14.101 and 4.15 to 4.19.7 printed each state as the next one. It shows in the
 * idle task, which never sleeps, and in sleepers, which are D or later.
 */
static inline bool states_are_shifted(const struct state_scheme *scheme)
{
	return scheme->has_later_states && scheme->idle_sleeps > scheme->idle_switches / 2;
}

enum ending state_ending(const struct state_scheme *scheme, uint64_t state, bool kernel_thread);
