// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The columns that begin a line of trace, up to the event's name:
 *
 *   ftrace, atrace   name-12 (   10) [001] d..2. 5.000123: sched_switch:
 *   trace-cmd        name-12 [001] 5.000123: sched_switch:
 *   latency format   name-12 1d..2. 5000123us+: sched_switch:
 *   perf             name 10/12 [001] 5.000123: 1 sched:sched_switch/period=1/k:
 */
#pragma once

#include "tracer/import/irq_context.h"

struct line_prefix {
	int64_t time_ns; /* -1 if the trace clock is a counter */
	uint32_t tid;	 /* NONE if unknown */
	uint32_t tgid;	 /* 0 if unknown */
	uint32_t cpu;
	enum flagged_context context;
	const char *name_end;
	const char *event; /* without its subsystem */
	size_t event_length;
	const char *fields;
};

/* False if the line is not a trace event. The line must not start with a blank. */
bool line_prefix_parse(const char *line, struct line_prefix *prefix);
