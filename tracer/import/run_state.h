// SPDX-License-Identifier: GPL-2.0-or-later
/* Which task is on which CPU, and the transitions that move tasks on and off. */
#pragma once

#include "tracer/import/clock_skew.h"
#include "tracer/import/raw_slice.h"
#include "tracer/import/task_table.h"

struct cpu {
	uint32_t task; /* on it, or NONE for the idle task */
	int64_t switched_ns;
	uint32_t last_tids[2]; /* prev and next of the last switch */

	/* Its task has started on another CPU without leaving this one. */
	struct {
		uint32_t tid, cpu;
		int64_t time_ns;
	} overlap;

	/* Time lost to running below the top frequency, summed up to lost_time_until_ns. */
	double lost_time_ns, slowdown;
	int64_t lost_time_until_ns;
};

struct tracker {
	const struct event_log *log;
	const struct track_visitor *visitor;
	struct task_table *table;
	struct cpu *cpus;
	int64_t now_ns;
	int64_t cut_ns; /* the length of the holes that have been passed */
	uint32_t holes;
	bool in_hole;
	struct clock_skew *skew;
	bool past_span;
};

static inline struct imported_task *task_at(const struct tracker *tracker, uint32_t index)
{
	return &tracker->table->tasks.at[index];
}

/* No wake-up is linked across a hole. */
static inline bool is_woken(const struct tracker *tracker, const struct imported_task *task)
{
	return task->latest.origin != ORIGIN_UNSEEN && task->latest.holes == tracker->holes;
}

static inline double lost_time_at(const struct cpu *cpu, int64_t time_ns)
{
	return cpu->lost_time_ns + cpu->slowdown * (double)(time_ns - cpu->lost_time_until_ns);
}

/* Consumes the pending wake-up, which may have been logged just before the task blocked. */
void begin_slice(struct tracker *tracker, uint32_t index, uint32_t cpu, int64_t start_ns);

/* Passes the raw slice to the visitor. */
void end_slice(struct tracker *tracker, uint32_t index, int64_t end_ns, enum ending ending);

/* For a running task whose switch-out is missing: ends its slice where it was last seen. */
void infer_switch_out(struct tracker *tracker, uint32_t index);

/* An event shows the task on this CPU. A missing switch-in is put at the earliest possible time. */
void mark_running(struct tracker *tracker, uint32_t index, uint32_t cpu_number);
