// SPDX-License-Identifier: GPL-2.0-or-later
/* How a trace's threads fared, group by group: one side of a comparison. */
#pragma once

#include "model/analysis/workload.h"
#include "model/metrics/profile.h"

enum direction {
	UPSTREAM,
	DOWNSTREAM
};

/* What a group is known by in another trace of its program. */
struct group_traits {
	char stem[THREAD_NAME_SIZE];
	bool has_namesakes;
	double burst_ns;
	double work_share, wakeup_share; /* of all groups' */
	double cause_shares[CAUSE_COUNT];
	/* By direction: the group that wakes it most, and that it wakes most. Either may be NONE.
	 */
	uint32_t main_peer[2];
};

struct group_outcome {
	char name[GROUP_NAME_SIZE];
	struct group_traits traits; /* if the observation has its own names */
	uint32_t threads;
	uint64_t activations;
	double run_ns;
	double waiting_ns; /* runnable, but on no CPU */
	struct histogram bursts;
	struct histogram latencies; /* from a wake-up to running */
};

/* How many units of work were done, and how long one took. */
struct work_outcome {
	char unit[32]; /* empty if that is not known */
	double per_s;
	int64_t p50_ns, p99_ns, max_ns; /* 0 where they are not */
};

struct observation {
	struct span span;
	struct work_outcome work;
	struct profile profile;
	VEC(struct group_outcome) groups;
	bool has_own_names; /* a replay has those of its original */
};

/* Observes the workload's own groups, over a part of its span. */
void observe_workload(struct observation *observation, struct workload *workload, struct span span);

/* Only the groups that have a position: each costs kilobytes. Those must count up from 0. */
void observe_some_groups(struct observation *observation, struct workload *workload,
			 const uint32_t *position);

/* The group that a replay's thread of this name plays, or NONE. */
typedef uint32_t group_finder(const struct grouping *original, const char *name);

/*
 * Observes a replay, whose threads are put in the groups that they play, and otherwise in their
 * own. The trace's first thread only starts the others, and is left out.
 */
void observe_replay(struct observation *observation, struct workload *replay,
		    const struct grouping *original, group_finder *played_group);
void observation_deinit(struct observation *observation);

static inline double outcome_rate(const struct observation *observation,
				  const struct group_outcome *group)
{
	return ratio(group->activations * 1e9, span_length(observation->span));
}

/* 1 is one whole CPU. */
static inline double outcome_utilisation(const struct observation *observation,
					 const struct group_outcome *group)
{
	return ratio(group->run_ns, span_length(observation->span));
}
