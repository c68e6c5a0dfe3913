// SPDX-License-Identifier: GPL-2.0-or-later
/* The scores of a replay or a program under one or more settings, and the changes between them. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

#define LEAST_SCORE 1e-6
#define DEFAULT_MARGIN 0.05   /* within which two settings are the same */
#define AGREEMENT_MARGIN 0.15 /* within which a replay's change is its program's */

enum percentile {
	LATENCY_P50,
	LATENCY_P99,
	LATENCY_P999,
	LATENCY_MAX,
	LATENCY_COUNT
};

struct score {
	double throughput; /* units a second */
	double latency_ns[LATENCY_COUNT];
	int64_t units; /* that ended in the scored span */
	int64_t unfinished, lost, missed_deadlines;
	double load;		/* 0 if none was set */
	double throttled_share; /* of a quota's periods */
	double neighbour_cpus;	/* that the command beside it took */
	double foreign_share;	/* of the CPUs, that other tasks and a hypervisor took */
};

enum usage_kind {
	USAGE_RUN, /* these three are nanoseconds */
	USAGE_RUNQUEUE,
	USAGE_LOCKS,
	USAGE_BLOCKS,
	USAGE_PREEMPTIONS,
	USAGE_MIGRATIONS,
	USAGE_COUNT
};

struct group_usage {
	char name[32];
	double amounts[USAGE_COUNT]; /* NAN where it could not be counted */
};

typedef VEC(struct group_usage) usage_vec;

enum metric {
	METRIC_THROUGHPUT,
	METRIC_P99,
	METRIC_COUNT
};

enum {
	MOST_ROUNDS = 1000
};

enum verdict {
	VERDICT_INCONCLUSIVE,
	VERDICT_SAME, /* within the margin */
	VERDICT_BETTER,
	VERDICT_WORSE,
};

/* One metric as a multiple of another setting's. */
struct change {
	double ratio; /* 0 if either has no score */
	double low, high;
	bool has_interval;  /* which takes two rounds on each side */
	bool is_confounded; /* a side failed, or the machine had another load */
	enum verdict verdict;
	uint32_t rounds_needed; /* to settle an inconclusive one; 0 if above MOST_ROUNDS */
};

struct setting_result {
	char *name;
	char *kernel, *scheduler; /* NULL until a round has been played */
	double load;		  /* 0 if none was set */
	char *series;		  /* the name without the load */
	uint32_t cpus;		  /* that it could use; 0 if unknown */
	VEC(struct score) rounds;
	char *failure;	       /* why it has fewer rounds than were asked for, or NULL */
	bool is_overloaded;    /* so the rounds that it has are its luckier ones */
	usage_vec groups;      /* means for one unit; for a second, without a throughput */
	uint32_t usage_rounds; /* that those are from */
	uint32_t baseline;     /* the setting that it is judged against, or NONE */
	uint32_t counterpart;  /* the program's setting that this one of a replay stands for, plus
				  one */
	bool is_unpaired;      /* only one of two merged results has it */

	/* Set by result_summarise(). */
	struct score total;
	uint32_t wild_rounds[METRIC_COUNT]; /* that are left out */
	struct change against_first[METRIC_COUNT], against_baseline[METRIC_COUNT];
};

struct result {
	char *file, *unit;
	char *checksum; /* of the file or the command, to tell whether two results played the same
			 */
	bool open_loop, periodic;
	bool has_metric[METRIC_COUNT];
	bool is_program;
	bool is_proof; /* a program's settings, and then its replay's */
	double traced_per_s;
	int64_t duration_ns, warm_up_ns;
	double calibration;
	double max_p99_ns; /* that each round's load is the highest for, or 0 */
	double margin;	   /* 0 for DEFAULT_MARGIN */
	VEC(struct setting_result) settings;
};

void setting_result_deinit(struct setting_result *setting);
void result_deinit(struct result *result);

/* Finds it or adds it. */
struct group_usage *usage_find(usage_vec *groups, const char *name);

/* `usage` is for a second. */
void setting_result_add(struct setting_result *setting, const struct score *score,
			const usage_vec *usage);

/* A result is passed on, so the message loses the folders of its paths. */
void setting_result_fail(struct setting_result *setting, const char *message, bool is_overloaded);

/* Each setting is judged against the first; where two are swept, at the same load. */
void result_choose_baselines(struct result *result);
bool result_has_scores(const struct result *result);

/*
 * Moves the settings of `second` into `first`, and puts the two labels before their names. Each is
 * to be judged against its namesake; but a replay's against its own first, as its program's are.
 */
struct error *result_merge(struct result *first, struct result *second, const char *const labels[2],
			   const struct notifier *notifier);

static inline double result_margin(const struct result *result)
{
	return result->margin ?: DEFAULT_MARGIN;
}

static inline bool change_differs(const struct change *change)
{
	return change->verdict >= VERDICT_BETTER;
}

static inline double score_lost_share(const struct score *score)
{
	return ratio(score->lost, score->units + score->unfinished + score->lost);
}

static inline double score_missed_share(const struct score *score)
{
	return ratio(score->missed_deadlines, score->units + score->unfinished);
}

#define each_metric(metric, result)                                                                \
	for (enum metric metric = !(result)->has_metric[METRIC_THROUGHPUT];                        \
	     (metric) < METRIC_COUNT && (result)->has_metric[metric]; (metric)++)
