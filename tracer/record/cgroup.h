// SPDX-License-Identifier: GPL-2.0-or-later
/* Between the paths of cgroups and the ids that the kernel knows them by. */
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

/*
 * Where v1 has the controller mounted; failing that or without one, where v2 is. NULL if it is not.
 * The caller frees it.
 */
char *cgroup_mount_of(const char *controller);

bool cgroup_directory_id(const char *directory, uint64_t *id);

/* Its path from the mount, which may be NULL; empty if it is not there. The caller frees it. */
char *cgroup_search(const char *mount, uint64_t id);

struct cgroup_id {
	uint32_t hierarchy; /* 0 is v2's */
	uint64_t number;
};

/* The path is a directory of any hierarchy; or it counts from the root of v2, or of v1's cpu. */
struct error *cgroup_find_id(const char *path, struct cgroup_id *id);

/* In v2; empty if it cannot be found. The text holds until the next call. */
char *cgroup_path(struct cgroup_names *names, uint64_t id);
void cgroup_names_deinit(struct cgroup_names *names);
