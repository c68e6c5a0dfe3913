// SPDX-License-Identifier: GPL-2.0-or-later
/* A workload for the C file's runtime: a hog that may have a fifth of a CPU, and a weighted ticker.
 */
#define USES_CGROUPS 1
#define USES_DONE 1

#define UNIT "bursts"
#define TRACED_PER_S 200.0
#define CLIENTS 0
#define THINK_US 0
#define LOAD 1.0
#define WORK_FACTOR 1.0
#define SECONDS 2
#define TURN_NS 0
#define PATIENCE_US 250000
#define COUNTING_THREADS 1
#define IS_OPEN_LOOP 0
#define IS_PERIODIC 0
#define HAS_LATENCY 0

#include "reproducer/libc.h"
#include "reproducer/workload.h"

static const struct step hog[] = { { WORK, 1000 }, { DONE, 1 }, { END, 0 } };
static const struct step tick[] = { { TICK, 10000 }, { WORK, 300 }, { END, 0 } };

static const struct task tasks[] = {
	{ "hog", hog, .threads = 1, .cgroup = 2 },
	{ "ticker", tick, .threads = 1, .cgroup = 1 },
};

static const struct cgroup cgroups[] = {
	{ .shares = 2048 },
	{ .parent = 1, .shares = 512, .quota = 10000, .period = 50000 },
};

#include "reproducer/runtime.h"
