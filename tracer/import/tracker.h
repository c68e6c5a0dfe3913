// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows every thread through a journal, and makes good the events that are missing from it. */
#pragma once

#include "tracer/import/journal.h"
#include "tracer/import/roster.h"

/*
 * A slice whose thread and waker are indices of tasks, and whose wake-up has not been judged: its
 * cause is CAUSE_PEER after any block.
 */
struct stay {
	struct slice slice;
	enum origin origin;
	int64_t blocked_ns; /* how long, before it became ready */
	bool after_io;
	bool woken_locally; /* from the CPU where it last ran */
	int32_t priority;
};

struct track_visitor {
	void (*stay)(void *context, const struct stay *stay);
	void (*loss)(void *context, const struct loss *loss); /* may be NULL */
	void *context;
};

/* Fills an empty roster. The same journal gives the same indices each time. */
struct error *track(struct journal *journal, struct roster *roster,
		    const struct track_visitor *visitor);
