// SPDX-License-Identifier: GPL-2.0-or-later
/* The threads of an imported trace. A reused tid gets a new task. */
#pragma once

#include "tracer/import/event.h"
#include "tracer/import/limits.h"

enum {
	TIDS_PER_PAGE = 1 << 10
};

enum task_phase {
	TASK_UNSEEN, /* an event has named it, but its state is unknown */
	TASK_ON_CPU,
	TASK_READY,
	TASK_BLOCKED,
	TASK_GONE,
};

struct waking {
	int64_t time_ns;
	uint32_t waker;	 /* the task that had the CPU, or NONE */
	uint16_t origin; /* enum origin */
	bool local;	 /* on the CPU where the wakee last ran */
	uint32_t holes;	 /* that had been passed */
};

struct imported_task {
	struct task_info info; /* as last seen */
	uint32_t tgid;	       /* 0 if unknown */
	uint32_t parent;
	int64_t first_ns;
	bool born;
	uint8_t birth; /* enum birth_kind */
	bool kernel_thread;
	bool knows_origin; /* otherwise its name decides whether it is a kernel thread */
	bool has_slices;
	bool has_left_cpu; /* it was a switch's prev, so a tgid column would have covered it */

	/* The tracker's current state of this task. */
	enum task_phase phase;
	enum ending ending; /* of its last slice */
	bool in_hole;
	uint32_t holes; /* that had been passed at end_ns */
	bool start_guessed;
	bool began_unwoken; /* its latest slice did, and no wake-up has come since */
	uint32_t cpu;
	int64_t end_ns, start_ns, seen_ns;
	int64_t runtime_ns; /* by sched_stat_runtime, since end_ns */
	double start_lost_time_ns;
	struct waking reason; /* the wake-up that began the current slice */
	struct waking latest; /* the pending wake-up, for the next slice */
};

/* All zeroes means empty. */
struct task_table {
	VEC(struct imported_task) tasks;
	uint32_t *pages[IMPORT_MAX_TID / TIDS_PER_PAGE]; /* by tid: its latest task, plus one */
};

void task_table_deinit(struct task_table *table);

/* The latest task with a tid, or NONE. */
static inline uint32_t task_table_find(const struct task_table *table, uint32_t tid)
{
	const uint32_t *page = table->pages[tid / TIDS_PER_PAGE];

	return page ? page[tid % TIDS_PER_PAGE] - 1 : NONE;
}

/* Invalidates pointers to tasks. */
uint32_t task_table_add(struct task_table *table, uint32_t tid, int64_t first_ns);

void task_rename(struct imported_task *task, const char name[THREAD_NAME_SIZE]);

static inline void task_set_origin(struct imported_task *task, bool kernel_thread)
{
	task->knows_origin = true;
	task->kernel_thread = kernel_thread;
}

/* Copies the name, and the priority if it is known. */
static inline void task_update(struct imported_task *task, const struct task_info *info)
{
	if (info->priority != PRIORITY_UNKNOWN)
		task->info.priority = info->priority;
	if (memcmp(task->info.name, info->name, sizeof(info->name)) != 0)
		task_rename(task, info->name);
}
