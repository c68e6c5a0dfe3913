// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each CPU's perf events: a slow clock, and a watchpoint with a fast clock. A watch ends in the
 * kernel, at a limit, so that a tracer that is starved or stopped leaves none on.
 */
#pragma once

#include "bpf/lock_events.h"
#include "tracer/record/probes.h"

/* No round period, which a program's own might share. */
#define SAMPLE_PERIOD_NS 2618000
#define WATCH_SAMPLE_PERIOD_NS 31800

enum {
	WATCH_SAMPLES = 100, /* on each CPU, */
	WATCH_WRITES = 150   /* likewise */
};

struct cpu_events {
	int clock_fd, watch_clock_fd, watchpoint_fd;
	uint64_t writes_allowed; /* ever; the kernel keeps what a watch has left over */
	bool is_sampled;
	struct span watch; /* in which it has both the fast clock and the watchpoint */
	uint32_t writes;   /* in that */
};

/* To the thread that they interrupt. */
struct event_costs {
	int64_t trap_ns; /* of a watched write; 0 if nothing can be watched */
	int64_t sample_ns;
};

struct perf_events {
	VEC(struct cpu_events) cpus;
	const struct probes *probes;
	volatile struct globals *globals;
	struct event_costs costs;
};

/* It fails only if there can be no samples. perf_events_close() is due even then. */
struct error *perf_events_open(struct perf_events *events, const struct probes *probes);
void perf_events_close(struct perf_events *events);

void perf_events_sample(struct perf_events *events, uint32_t cpu, bool is_on);
/* On the CPUs that are sampled. */
void perf_events_watch(struct perf_events *events, uint64_t address);
void perf_events_unwatch(struct perf_events *events);

/* For each event of a watch, in order. False once its CPU has reached a limit. */
bool perf_events_count(struct perf_events *events, const struct lock_event *event);
