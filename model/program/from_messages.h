// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes a component whose steps are messages. Each group is a pool with one queue, and does an
 * amount of work for each message; when its threads block is left to the replay's scheduler.
 */
#pragma once

#include "model/program/program.h"
#include "model/sample/wakeup_index.h"

/* Returns whether the time between a client's marks is the latency of its units. */
bool component_from_messages(struct component *component, const struct wakeup_index *index,
			     size_t messages);
