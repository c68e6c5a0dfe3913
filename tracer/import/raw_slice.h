// SPDX-License-Identifier: GPL-2.0-or-later
/* What the tracker produces: one stretch of a task on a CPU, before its wake-up is classified. */
#pragma once

#include "tracer/import/event.h"

/* In `slice`, the thread and the waker index the task table, and any block has CAUSE_PEER. */
struct raw_slice {
	struct slice slice;
	enum origin origin;
	int64_t blocked_ns; /* how long, before it became ready */
	bool after_io;
	bool woken_locally; /* from the CPU where it last ran */
	int32_t priority;
};

/* The sending or the receipt of a binder transaction. */
struct transaction_end {
	int64_t time_ns;
	uint32_t id;
	uint32_t task;
	enum transaction_kind kind;
};

struct track_visitor {
	void (*slice)(void *context, const struct raw_slice *raw);
	void (*loss)(void *context, const struct loss *loss);		       /* may be NULL */
	void (*transaction)(void *context, const struct transaction_end *end); /* likewise */
	void *context;
};
