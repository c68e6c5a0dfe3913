// SPDX-License-Identifier: GPL-2.0-or-later
/* The scores of a replay under one or more settings. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

enum percentile {
	LATENCY_P50,
	LATENCY_P99,
	LATENCY_P999,
	LATENCY_MAX,
	LATENCY_COUNT
};

struct score {
	double throughput; /* units a second */
	int64_t latency_ns[LATENCY_COUNT];
	int64_t units; /* that ended in the scored span */
	int64_t unfinished, lost, missed_deadlines;
};

enum metric {
	METRIC_THROUGHPUT,
	METRIC_P99,
	METRIC_COUNT
};

enum {
	MOST_ROUNDS = 1000
};

/* One metric as a multiple of another setting's. */
struct change {
	double ratio, low, high;
	bool has_interval;	/* which takes two rounds on each side */
	bool differs;		/* the interval excludes 1 */
	uint32_t rounds_needed; /* to confirm this ratio; 0 if above MOST_ROUNDS */
};

struct setting_result {
	char *name;
	char *kernel, *scheduler;
	double load;  /* 0 if none was set */
	char *series; /* the name without the load */
	VEC(struct score) rounds;
	uint32_t baseline; /* the setting that it is judged against, or NONE */

	/* Set by result_summarise(). */
	struct score total;
	struct change against_first[METRIC_COUNT], against_baseline[METRIC_COUNT];
};

struct result {
	char *file, *unit;
	char *checksum; /* of the file's JSON, to tell whether two results played the same */
	bool open_loop, has_latency, periodic;
	double traced_per_s;
	int64_t duration_ns, warm_up_ns;
	int32_t ns_per_loop;
	VEC(struct setting_result) settings;
};

/* Each setting is judged against the first; where two are swept, at the same load. */
void result_choose_baselines(struct result *result);
void result_summarise(struct result *result);
void result_deinit(struct result *result);

/* Names the first change whose whole interval is worse than `percent`; NULL if there is none. */
struct error *result_find_regression(const struct result *result, double percent);

/*
 * Moves the settings of `second` into `first`, each to be judged against its namesake, and puts the
 * two labels before their names.
 */
struct error *result_merge(struct result *first, struct result *second, const char *const labels[2],
			   const struct notifier *notifier);

static inline enum metric result_metrics(const struct result *result)
{
	return result->has_latency ? METRIC_COUNT : METRIC_P99;
}

static inline double score_lost_share(const struct score *score)
{
	return ratio(score->lost, score->units + score->unfinished + score->lost);
}

static inline double score_missed_share(const struct score *score)
{
	return ratio(score->missed_deadlines, score->units + score->unfinished);
}
