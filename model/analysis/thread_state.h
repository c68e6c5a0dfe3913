// SPDX-License-Identifier: GPL-2.0-or-later
/* Which of the five states a thread is in, off the CPU. Totals and pictures must agree on it. */
#pragma once

#include "core/format/trace.h"

/* In the order of STATES in report/html/page/states.js. */
enum thread_state {
	STATE_RUN,
	STATE_RUNQUEUE,
	STATE_PREEMPT,
	STATE_IO,
	STATE_SLEEP,
};

/* Stands for the slice before a thread's first. */
static inline enum ending ending_before_trace(const struct thread *thread)
{
	return thread->in_io ? END_IO : END_SLEEP;
}

static inline enum thread_state state_after(enum ending ending)
{
	return ending == END_IO ? STATE_IO : ending_blocks(ending) ? STATE_SLEEP : STATE_PREEMPT;
}

/* From the end of the previous slice on. Where slices were lost, nothing is claimed but sleep. */
static inline enum thread_state state_until_ready(enum ending previous, const struct slice *slice)
{
	return slice->after_hole ? STATE_SLEEP : state_after(previous);
}

static inline enum thread_state state_once_ready(const struct slice *slice)
{
	return slice->cause == CAUSE_RESUMED ? STATE_PREEMPT : STATE_RUNQUEUE;
}
