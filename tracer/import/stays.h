// SPDX-License-Identifier: GPL-2.0-or-later
/* The tracker's state, and the steps by which it moves tasks on and off CPUs. */
#pragma once

#include "tracer/import/tracker.h"

struct cpu {
	uint32_t task; /* on it, or NONE for the idle task */
	int64_t switched_ns, seen_ns;
	uint32_t last_tids[2]; /* of that switch */
	uint64_t lost;	       /* since seen_ns */

	/* The time that it has lost to running below the top frequency, up to slack_until_ns. */
	double slack_ns, slowdown;
	int64_t slack_until_ns;
};

struct tracker {
	const struct journal *journal;
	const struct track_visitor *visitor;
	struct roster *roster;
	struct cpu *cpus;
	int64_t now_ns;
	int64_t hole_end_ns;
	uint64_t visited; /* events */
};

static inline struct task *task_at(const struct tracker *tracker, uint32_t index)
{
	return &tracker->roster->tasks.at[index];
}

static inline double slack_at(const struct cpu *cpu, int64_t time_ns)
{
	return cpu->slack_ns + cpu->slowdown * (double)(time_ns - cpu->slack_until_ns);
}

/* A wake-up is used up here, so one that came just before the block still counts for it. */
void begin_stay(struct tracker *tracker, uint32_t index, uint32_t cpu, int64_t start_ns);

/* Hands the stay to the visitor. */
void end_stay(struct tracker *tracker, uint32_t index, int64_t end_ns, enum ending ending);

/* Its switch-out is missing, so it counts as running only until it was last seen to. */
void lose_track(struct tracker *tracker, uint32_t index);

/* A task is seen on a CPU. If its switch-in is missing, it has run since it could have. */
void find_running(struct tracker *tracker, uint32_t index, uint32_t cpu_number);
