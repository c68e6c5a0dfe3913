// SPDX-License-Identifier: GPL-2.0-or-later
/* The threads of a foreign trace, told apart where a tid is reused. */
#pragma once

#include "tracer/import/event.h"
#include "tracer/import/limits.h"

enum {
	TIDS_PER_PAGE = 1 << 10
};

enum task_phase {
	TASK_UNSEEN, /* it has been named, but what it was doing is not known */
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
};

struct task {
	struct party party; /* as last seen */
	uint32_t tgid;	    /* 0 if unknown */
	uint32_t parent;
	int64_t first_ns;
	bool born;
	bool shares_tgid; /* with its parent */
	bool kernel_thread;
	bool has_slices;
	bool has_left_cpu; /* in a switch, whose line could have told its tgid */

	/* Where the tracker has got to. */
	enum task_phase phase;
	enum ending ending; /* of its last slice */
	bool in_hole;
	bool start_guessed;
	uint32_t cpu;
	int64_t end_ns, start_ns, seen_ns;
	int64_t runtime_ns; /* by sched_stat_runtime, since end_ns */
	double start_slack_ns;
	struct waking reason; /* of the slice under way */
	struct waking latest; /* for the next block */
};

/* All zeroes is an empty one. */
struct roster {
	VEC(struct task) tasks;
	uint32_t *pages[IMPORT_MAX_TID / TIDS_PER_PAGE]; /* by tid: its latest task, plus one */
};

void roster_deinit(struct roster *roster);

/* The latest task with a tid, or NONE. */
uint32_t roster_find(const struct roster *roster, uint32_t tid);

/* It moves the tasks. */
uint32_t roster_add(struct roster *roster, uint32_t tid, int64_t first_ns);

/* Takes the name, and the priority if it is known. */
void task_update(struct task *task, const struct party *party);
