// SPDX-License-Identifier: GPL-2.0-or-later
/* What a scheduler sees of a workload, and how far two such views are apart. */
#pragma once

#include "core/format/trace.h"
#include "model/metrics/histogram.h"

typedef VEC(double) share_vec;

struct profile {
	struct span span;
	time_vec work_ns;	 /* by thread */
	struct histogram bursts; /* the work of each activation that ended within the span */
	uint64_t peer_wakeups;
	int64_t probe_ns;	      /* runnable threads are counted at instants this far apart */
	VEC(int32_t) runnable_change; /* from one instant to the next, until it is closed */
	share_vec runnable_shares;    /* then: of the time, at each number of runnable threads */
};

enum measure {
	MEASURE_CPU,
	MEASURE_WAKES,
	MEASURE_PEERS,
	MEASURE_BURSTS,
	MEASURE_RUNNABLE,
	MEASURE_COUNT
};

/* Each from 0, the same, to 1, nothing alike. docs/verify.md defines them. */
struct distance {
	double by_measure[MEASURE_COUNT];
	double mean;
};

void profile_init(struct profile *profile, struct span span);
void profile_deinit(struct profile *profile);

/* Each of these clips what it is given to the span. Threads are numbered as the caller likes. */
void profile_add_runnable(struct profile *profile, int64_t from_ns, int64_t to_ns);
void profile_add_work(struct profile *profile, uint32_t thread, int64_t from_ns, int64_t to_ns,
		      int64_t work_ns);
void profile_add_burst(struct profile *profile, int64_t end_ns, int64_t work_ns,
		       bool woken_by_peer);

/* Ends the additions. Only a closed profile can be compared. */
void profile_close(struct profile *profile);

struct distance profile_distance(const struct profile *a, const struct profile *b);
const char *measure_name(enum measure measure);

/* |a - b| over the larger. */
double relative_gap(double a, double b);
