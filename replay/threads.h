// SPDX-License-Identifier: GPL-2.0-or-later
/* The threads of running processes, from /proc: who they are, and what the scheduler did to them.
 */
#pragma once

#include "core/format/trace.h"
#include "replay/result.h"
#include "replay/setting.h"

struct live_thread {
	pid_t pid, tid;
	char name[THREAD_NAME_SIZE];
};

typedef VEC(struct live_thread) live_thread_vec;

/* Appends a process's threads, oldest first, and if asked those of its descendants. */
void threads_list(live_thread_vec *threads, pid_t pid, bool descendants);

/* The text of one of its files in /proc, or NULL. The caller frees it. */
char *thread_read_file(const struct live_thread *thread, const char *name);

/* Totals since its birth. What this kernel does not count is NAN. False if it has ended. */
bool thread_read_usage(const struct live_thread *thread, double totals[USAGE_COUNT]);

/* The threads of a file's task, or of several, whose names start with `prefix`. */
struct played_task {
	const char *prefix;
	const char *group;
	struct thread_params traced; /* what its dialect could not say */
};

/* Empty for a real program, whose groups are known by their threads' names alone. */
typedef VEC(struct played_task) played_task_vec;

/* The one with the longest prefix, or NULL. */
const struct played_task *find_played_task(const played_task_vec *tasks, const char *thread_name);

/*
 * Whether `name`, as the user gave it, means this thread. For a file that is the group of that
 * name with its lettered parts; failing that, and for a program, it is the start of a name.
 */
bool group_has_thread(const char *name, const played_task_vec *tasks, const char *thread_name);

/* All that the setting names for such a thread. */
struct thread_params params_for_thread(const struct setting *setting, const played_task_vec *tasks,
				       const char *thread_name);
