// SPDX-License-Identifier: 0BSD
/* A C file that uses everything, for the compiler and the linters. emit/c/writer.c writes real
 * ones. */
#define USES_ARRIVALS 1
#define USES_ARRIVES 1
#define USES_BIRTHS 1
#define USES_CGROUPS 1
#define USES_CONDITIONS 1
#define USES_CONNECTIONS 1
#define USES_CPUS 1
#define USES_DESCRIPTORS 1
#define USES_DONE 1
#define USES_EPOLL 1
#define USES_ISSUES 1
#define USES_LOCKS 1
#define USES_MUTEXES 1
#define USES_BARRIERS 1
#define USES_CREDITS 1
#define USES_IO 1
#define USES_MANY_FILES 1
#define USES_PACE 1
#define USES_PROCESSES 1
#define USES_EVENTFDS 1
#define USES_PERIODS 1
#define USES_PIPES 1
#define USES_QUEUES 1
#define USES_SOCKETS 1
#define USES_STREAMS 1
#define USES_SCHED 1
#define USES_USAGE 1
#define USES_YIELDS 1

#define UNIT "requests"
#define TRACED_PER_S 1.0
#define CLIENTS 8
#define THINK_US 0
#define LOAD 1.0
#define WORK_FACTOR 1.0
#define SECONDS 1
#define TURN_NS 0
#define PATIENCE_US 250000
#define COUNTING_THREADS 1
#define IS_OPEN_LOOP 1
#define IS_PERIODIC 1
#define HAS_LATENCY 1
#define HAS_PROCESSES 1
#define HAS_BORN_PROCESSES 0

#include "reproducer/libc.h"
#include "reproducer/workload.h"

static const struct queue queues[] = { { .mechanism = PIPE } };
static const double spin_us[] = { 0 };
static const struct step steps[] = { { WORK, 1 }, { END, 0 } };
static const struct task tasks[] = { { .name = "check", .steps = steps, .threads = 1 } };
static const struct cgroup cgroups[] = { { .shares = 1024 } };

#include "reproducer/runtime.h"
