// SPDX-License-Identifier: GPL-2.0-or-later
/* The traced side of `verify`, and which of its groups each thread of a replay plays. */
#pragma once

#include "model/metrics/comparison.h"
#include "replay/app_file.h"

struct original {
	struct workload windows[2]; /* the file's own, and another if that is to be compared */
	struct workload *compared;
	const struct grouping
		*provenance_groups; /* those that the file numbers; NULL if not this trace's */
};

/*
 * `file` and `wanted` may be NULL. Without `wanted`, it takes the window that the file was made
 * from, or else all. original_deinit() is due even after a failure.
 */
struct error *original_open(struct original *original, const char *path,
			    const struct app_file *file, const struct span *wanted);
void original_deinit(struct original *original);

/* Says which window was taken, or that the file is of another trace. */
void original_explain(const struct original *original, const struct app_file *file);

/*
 * Observes a replay of the file, without the tasks that are no threads of the program. Sets
 * played[], by thread id, to a group of the compared window or NONE.
 */
void original_observe_replay(const struct original *original, const struct app_file *file,
			     struct workload *replay, struct observation *observation,
			     uint32_t *played);

/* Once they are paired, gives a replay's groups the names that an anonymous file has for them. */
void original_restore_anonymous_names(const struct original *original, const struct app_file *file,
				      struct observation *observation);
