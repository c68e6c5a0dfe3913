// SPDX-License-Identifier: GPL-2.0-or-later
/* A file's record of how it was made, which `run` and `verify` read. */
#pragma once

#include "core/json.h"
#include "emit/lower/what_ifs.h"
#include "emit/names.h"

struct origin {
	const struct machine *machine;
	struct span window;
	const struct what_ifs *what_ifs;
};

/* docs/rt-app.md gives its keys. The caller releases it. */
json_object *made_record(const struct program *program, const struct file_settings *settings,
			 const struct task_name *names);
