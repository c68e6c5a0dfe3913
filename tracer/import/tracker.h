// SPDX-License-Identifier: GPL-2.0-or-later
/* Replays an event log into raw slices, and infers the events that are missing from it. */
#pragma once

#include "tracer/import/clock_skew.h"
#include "tracer/import/raw_slice.h"
#include "tracer/import/task_table.h"

/* Fills an empty task table and `skew`. The same log gives the same indices each time. */
struct error *track(struct event_log *log, struct task_table *table,
		    const struct track_visitor *visitor, struct clock_skew *skew);
