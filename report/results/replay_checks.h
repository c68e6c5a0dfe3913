// SPDX-License-Identifier: GPL-2.0-or-later
/* What `verify` says beside the comparison: herds, and how the machine was during the replay. */
#pragma once

#include "core/json.h"
#include "core/memory.h"

struct herd {
	const char *group;	   /* NULL if it shows only among all threads together */
	uint32_t original, replay; /* threads that wake within one interval */
	int64_t interval_ns;
};

struct conditions {
	bool has_load, is_loaded;
	double foreign_cpus, stolen_cpus;
	/* Of rt-app's loop, in nanoseconds; 0 where unknown. */
	double assumed_ns, before_ns, after_ns;
};

struct replay_checks {
	VEC(struct herd) herds;
	struct conditions conditions;
};

void replay_checks_text(FILE *out, const struct replay_checks *checks);
void replay_checks_add_json(json_object *root, const struct replay_checks *checks);
