// SPDX-License-Identifier: GPL-2.0-or-later
/* Names a JIT compiler's code, from the /tmp/perf-PID.map that its process writes for perf. */
#pragma once

#include <sys/types.h>

#include "core/format/details.h"

struct perf_map {
	int directory_fd; /* the process's own /tmp, which this keeps within reach; or -1 */
	uint32_t pid;	  /* in its own namespace */
	uid_t owner;
};

typedef VEC(struct location *) location_list;

/* The file need not exist yet: a JVM writes it as it exits. */
struct perf_map perf_map_locate(uint32_t tid);

/* Gives a frame to each location whose offset the file covers. Reorders the list. */
void perf_map_name(const struct perf_map *map, location_list *locations);
