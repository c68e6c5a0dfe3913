// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Without queues, a thread has to know whose message it waits for. This takes a message loop's
 * pools apart, and deals the requests out to the threads of each.
 */
#pragma once

#include "model/program/program.h"

/* The messages from one thread to another in a pass. */
struct lane {
	uint32_t sender, receiver; /* tasks */
	uint32_t messages;
	uint32_t depth; /* the most that can be under way */
};

typedef VEC(struct lane) lane_vec;

/*
 * Leaves a task for each thread, whose sends and receives have a lane as their target. A pass has
 * about `messages`, and receives all that it sends.
 */
void split_into_lanes(struct component *component, size_t messages, lane_vec *lanes);

/* The threads of a pool start at different turns, so that their long ones do not coincide. */
size_t first_step_of_instance(const struct task *pool, uint32_t instance);
