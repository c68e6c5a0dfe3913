// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of a replay's tasks. */
#pragma once

#include "emit/dialect.h"

struct task_name {
	char text[THREAD_NAME_SIZE];
};

struct group_label {
	char text[GROUP_NAME_SIZE];
};

/* Its name, or what stands for that in an anonymous file. */
struct group_label label_group(const struct program *program, const struct file_settings *settings,
			       uint32_t group);

/*
 * One for each task: unique, short enough for rt-app to give to its threads, and starting with as
 * much of the group's name as then fits; anonymous groups are anon.a, anon.b and so on. The caller
 * frees them.
 */
struct task_name *name_tasks(const struct program *program, const struct file_settings *settings);

/* The other way, for a thread of a replay: a group_finder. */
uint32_t group_of_task_name(const struct grouping *grouping, const char *name);

/* What the task does and for whom, for the person who reads the file. The caller frees it. */
char *describe_task(const struct program *program, const struct file_settings *settings,
		    const struct task *task);
