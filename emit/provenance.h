// SPDX-License-Identifier: GPL-2.0-or-later
/* A file's record of how it was made, which `run` and `verify` read. */
#pragma once

#include "core/json.h"
#include "emit/names.h"
#include "model/program/dry_run.h"
#include "model/program/what_ifs.h"

struct provenance_source {
	const struct machine *machine;
	struct span window;
	const struct what_ifs *what_ifs;
	const struct network_hints *hints;
	const struct dry_run *dry_run;
};

/* docs/rt-app.md gives its keys. The caller releases it. */
json_object *provenance_record(const struct program *program, const struct file_settings *settings,
			       const struct task_name *names);
