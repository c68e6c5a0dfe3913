// SPDX-License-Identifier: GPL-2.0-or-later
/* A whole replay: shares the file out among the components, and puts their plans together. */
#pragma once

#include "emit/lower/component_plan.h"

struct thread_count {
	char group[GROUP_NAME_SIZE];
	uint32_t threads;
};

struct plan_options {
	struct file_settings settings;
	double cost_scale;
	bool exact;
	size_t max_size;
	bool leave_room; /* for corrections, which may lengthen the file */
	double scale_work, scale_rate;
	VEC(struct thread_count) thread_counts;
};

/* What replaying a group for real has shown to be needed. */
struct correction {
	double work, sleep;   /* factors */
	double extra_work_ns; /* for each activation */
};

/* It points into itself, so it must not be moved. */
struct plan {
	const struct plan_options *options;
	struct timeline timeline;
	struct emit_ctx ctx;
	uint32_t *wanted_threads;
	VEC(struct component_plan) plans;
	struct correction *corrections; /* by group */
};

struct plan_options plan_defaults(void);

/* To the nearest second, but at least one: rt-app takes 0 as for ever. */
int32_t whole_seconds(int64_t ns);

/* plan_deinit() is due even after a failure. */
struct error *plan_init(struct plan *plan, struct workload *workload,
			const struct plan_options *options);
void plan_deinit(struct plan *plan);

/* Joins each act's best draft, the idle threads and the what-ifs into a script for rt-app. */
struct shortfall plan_assemble(const struct plan *plan, struct script *script);

/* The same without the what-ifs, for a replay of this many seconds. */
void plan_assemble_as_traced(const struct plan *plan, int32_t duration_s, struct script *script);

bool plan_fits(const struct plan *plan);
