// SPDX-License-Identifier: GPL-2.0-or-later
/* A trace's slices as intervals in which a thread is in one state, other than asleep. */
#pragma once

#include "model/analysis/thread_state.h"
#include "model/analysis/workload.h"

enum {
	AWAKE_STATE_COUNT = STATE_SLEEP
};

struct interval {
	uint32_t thread;
	enum thread_state state;
	struct span span;	   /* counts from the start of the workload's span */
	const struct slice *slice; /* of STATE_RUN and STATE_RUNQUEUE */
};

typedef void interval_visitor(void *context, const struct interval *interval);

/* Visits each thread's intervals in order. Only a run-queue wait can have zero length. */
void scan_intervals(struct workload *workload, interval_visitor *visit, void *context);
