// SPDX-License-Identifier: GPL-2.0-or-later
/* A workload for the C file's runtime: a hog that may have a fifth of a CPU, and a weighted ticker.
 */
#include "reproducer/workload.h"

static void hog(void)
{
	work(1000);
}

static void tick(void)
{
	await_tick(10000);
	work(300);
}

static const struct task tasks[] = {
	{ .name = "hog", .pass = hog, .threads = 1, .cgroup = 2 },
	{ .name = "ticker", .pass = tick, .threads = 1, .cgroup = 1 },
};

static const struct cgroup cgroups[] = {
	{ .shares = 2048 },
	{ .parent = 1, .shares = 512, .quota = 10000, .period = 50000 },
};

const struct workload workload = {
	.tasks = tasks, .task_count = 2, .seconds = 2, .cgroups = cgroups, .cgroup_count = 2
};
