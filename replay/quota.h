// SPDX-License-Identifier: GPL-2.0-or-later
/* A cgroup with a CPU quota, below the one that this process is in. */
#pragma once

#include "core/error.h"

struct quota {
	char parent[2048], path[2100];
	bool is_v1;
	bool had_controller; /* the parent, for its children */
	int procs_fd;	     /* 0 until it is made */
};

/* Only finds the place, so that a watchdog can know it. */
void quota_init(struct quota *quota);

/* quota_remove() is due even after a failure. */
struct error *quota_make(struct quota *quota, double cpus);
void quota_remove(const struct quota *quota);

/* Of the periods in which it ran, those in which it ran out. */
double quota_throttled_share(const struct quota *quota);
