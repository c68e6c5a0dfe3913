// SPDX-License-Identifier: GPL-2.0-or-later
/* What probes cost on this machine. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

struct bench_line {
	const char *operation, *probe;
	struct error *unavailable; /* why the probe cannot be had, or NULL */
	uint64_t count;		   /* of operations in each run */
	double total_ns;	   /* of the median run */
	double operation_ns;
	double extra_ns;  /* for an operation, over the baseline runs around it; the median */
	double spread_ns; /* the standard deviation of operation_ns over the runs */
};

typedef VEC(struct bench_line) bench_line_vec;

/* bench_lines_deinit() is due even after a failure. */
struct error *bench_run(size_t repeats, const struct notifier *notifier, bench_line_vec *lines);
void bench_lines_deinit(bench_line_vec *lines);
