// SPDX-License-Identifier: GPL-2.0-or-later
/* A trace's slices as the stretches of time in which threads were not asleep. */
#pragma once

#include "model/analysis/thread_state.h"
#include "model/analysis/workload.h"

enum {
	AWAKE_STATE_COUNT = STATE_SLEEP
};

struct stretch {
	uint32_t thread;
	enum thread_state state;
	struct span span;	   /* counts from the start of the workload's span */
	const struct slice *slice; /* of STATE_RUN and STATE_RUNQUEUE */
};

typedef void stretch_visitor(void *context, const struct stretch *stretch);

/* Each thread's come in order. Only a wait after a wake-up can be of no length. */
void scan_stretches(struct workload *workload, stretch_visitor *visit, void *context);
