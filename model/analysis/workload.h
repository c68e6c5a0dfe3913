// SPDX-License-Identifier: GPL-2.0-or-later
/* A trace with its totals and groups: what every command that reads a trace starts from. */
#pragma once

#include "model/analysis/stack_profile.h"
#include "model/analysis/unit.h"

/* It points into itself, so it must not be moved. */
struct workload {
	struct trace trace;
	struct summary summary;
	struct grouping grouping;
	struct contention contention;
	struct network_hints hints; /* the caller may set them before the analysis */
	struct network network;
	struct unit_of_work unit;
	struct stack_profile stack_profile;
};

#define WHOLE_TRACE ((struct span){ 0, TRACE_MAX_NS })

/*
 * Analyses workload->trace, which the caller has opened, as far as `wanted` covers it. Warns of
 * what the trace lacks. workload_deinit() is due even after a failure.
 */
struct error *workload_analyse(struct workload *workload, struct span wanted,
			       const struct notifier *notifier);

/* A part of the analysis, to be repeated if the hints have changed. */
struct error *workload_find_network(struct workload *workload);

/* Opens the trace first. The workload starts as all zeroes, but for its hints. */
struct error *workload_open(struct workload *workload, const char *path, struct span wanted,
			    const struct notifier *notifier);

/* Fails if every thread was idle, or if there are too many groups to replay or compare. */
struct error *workload_expect_activity(const struct workload *workload);
void workload_deinit(struct workload *workload);
