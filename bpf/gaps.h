// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Under --budget the scheduler's probes are detached between windows. Each thread's state is then
 * out of date, and is begun anew when the thread is next seen.
 */
#pragma once

#include "bpf/state.h"

static __always_inline bool is_from_before_gap(const struct thread_state *state)
{
	return settings.budgeted && state->end_ns < globals.resumed_ns;
}

static __always_inline void forget_gap(struct task_struct *task, struct thread_state *state)
{
	if (!is_from_before_gap(state))
		return;
	state->end_ns = globals.resumed_ns;
	state->clock_ns = READ(task, se.sum_exec_runtime);
	state->switches = 0;
	state->reason = (struct wakeup){ .time_ns = state->end_ns, .waker = NO_THREAD };
	state->earlier_wakeup.time_ns = 0;
	if (state->latest_wakeup.time_ns < state->end_ns)
		state->latest_wakeup.time_ns = 0;
	state->phase = state->latest_wakeup.time_ns || READ(task, __state) != TASK_RUNNING
			       ? PHASE_BLOCKED
			       : PHASE_RUNNABLE;
}
