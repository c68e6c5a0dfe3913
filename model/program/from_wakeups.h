// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a component that replays typical windows of a trace, wake-up for wake-up. */
#pragma once

#include "model/program/program.h"
#include "model/sample/sampled_trace.h"

/* It gets a task for each thread in the windows, a phase for each window, and about `activations`.
 */
void component_from_wakeups(struct component *component, const struct wakeup_index *index,
			    size_t activations, const struct sampling_options *options);

/* A task of one thread that has the traced one's identity, and no phases yet. */
struct task task_for_thread(const struct workload *workload, uint32_t id);
