// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays a file under the tracer, and notes how the machine was meanwhile. */
#pragma once

#include "model/metrics/observation.h"
#include "replay/app_file.h"
#include "report/results/replay_checks.h"

struct trial {
	const char *program; /* rt-app */
	const struct app_file *file;
	const struct summary *original; /* the replay lasts no longer than this */
};

/*
 * Plays it again, untraced, and scores it as `run` does. A file that cannot be scored gets a
 * warning, and leaves `work` empty.
 */
struct error *trial_score(const struct trial *trial, int64_t length_ns, struct work_outcome *work);

/* `replay` starts as all zeroes; workload_deinit() is due even after a failure. */
struct error *trial_play(const struct trial *trial, struct workload *replay,
			 struct conditions *conditions);
