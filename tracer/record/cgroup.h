// SPDX-License-Identifier: GPL-2.0-or-later
/* Between the paths of cgroup v2 and the ids that the kernel knows them by. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

struct cgroup_name {
	uint64_t id;
	char *path;
};

/* All zeroes is an empty cache. */
struct cgroup_names {
	VEC(struct cgroup_name) known;
};

/* The path is a directory of the hierarchy, or counts from its root. */
struct error *cgroup_find_id(const char *path, uint64_t *id);

/* Empty if it cannot be found. The text holds until the next call. */
char *cgroup_path(struct cgroup_names *names, uint64_t id);
void cgroup_names_deinit(struct cgroup_names *names);
