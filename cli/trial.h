// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays a file under the tracer, and notes how the machine was meanwhile. */
#pragma once

#include "model/analysis/workload.h"
#include "replay/app_file.h"
#include "report/results/replay_checks.h"

struct trial {
	const char *program; /* rt-app */
	const struct app_file *file;
	const struct summary *original; /* the replay lasts no longer than this */
};

/* `replay` starts as all zeroes; workload_deinit() is due even after a failure. */
struct error *trial_play(const struct trial *trial, struct workload *replay,
			 struct conditions *conditions);
