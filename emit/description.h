// SPDX-License-Identifier: GPL-2.0-or-later
/* What a file says of its tasks, for the person who reads it. The caller frees each text. */
#pragma once

#include "emit/dialect.h"

/* What the task does, and for whom. Its group's further tasks only point to the first. */
char *describe_task(const struct program *program, const struct file_settings *settings,
		    const struct component *component, const struct task *task);

/* Whether an earlier task of the component does the same. */
bool is_further_task(const struct component *component, const struct task *task);
