// SPDX-License-Identifier: GPL-2.0-or-later
/* Keys that rt-app skips, and that tell the reader what a file is and why it looks as it does. */
#pragma once

#include "core/json.h"
#include "emit/dialect.h"

void explain_file(json_object *section, const struct program *program);
void explain_task(json_object *object, const struct program *program,
		  const struct file_settings *settings, const struct component *component,
		  const struct task *task);
