// SPDX-License-Identifier: GPL-2.0-or-later
/* A task's steps, as rt-app's phases and events. */
#pragma once

#include "core/json.h"
#include "emit/names.h"

json_object *phases_section(const struct program *program, const struct file_settings *settings,
			    const struct task_name *names, size_t task);

/* rt-app's unit of time, in its 32 bits. */
json_object *json_microseconds(int64_t ns);
