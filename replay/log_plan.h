// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * rt-app logs a line each time that a phase ends. A plan regroups an app's events into phases,
 * here called segments, that end just where the score needs a time.
 */
#pragma once

#include "replay/app.h"

struct plan_step {
	const struct app_event *event;
	int32_t duration_us;   /* under the load factor */
	uint32_t barrier_turn; /* if not 0, it is added to the barrier's name */
};

/* In an open loop, a wait is always the first step of its segment. */
struct plan_segment {
	uint32_t first_step, steps;
	int64_t loop;
	json_object *attributes;
	int64_t units; /* the sum of its "done" events */
	uint32_t dones;
	bool ends_at_done;
};

struct task_plan {
	const struct app_task *task;
	VEC(struct plan_step) steps;
	VEC(struct plan_segment) segments;
	int64_t loop;
	bool follows_units; /* it has a part in an open loop */
	uint32_t stride;    /* in a closed loop, one interval of this many is timed */
};

struct log_plan {
	const struct app *app;
	double load;
	VEC(struct task_plan) tasks;
};

/* The plan holds for a replay of length_ns. log_plan_deinit() is due even after a failure. */
struct error *log_plan_init(struct log_plan *plan, const struct app *app, double load,
			    int64_t length_ns);
void log_plan_deinit(struct log_plan *plan);

/* A place in a thread's run through its plan. */
struct plan_cursor {
	const struct task_plan *task;
	size_t segment;
	int64_t turn, pass;
};

/* The segment of the thread's next log line, or NULL once the thread has ended. */
static inline const struct plan_segment *plan_next(struct plan_cursor *cursor)
{
	const struct plan_segment *segment = &cursor->task->segments.at[cursor->segment];

	if (cursor->pass == cursor->task->loop)
		return NULL;
	if (++cursor->turn == segment->loop) {
		cursor->turn = 0;
		cursor->segment = (cursor->segment + 1) % cursor->task->segments.len;
		cursor->pass += !cursor->segment;
	}
	return segment;
}
