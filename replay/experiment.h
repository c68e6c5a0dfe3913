// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays a file or a program in shuffled rounds under each of some settings, and scores every round.
 */
#pragma once

#include "replay/round.h"

struct experiment {
	struct play_options play;
	VEC(struct setting) settings;
	uint32_t rounds;
	int64_t max_p99_ns; /* if not 0, each round is a search for the highest load that keeps it
			     */
};

/*
 * A setting that fails is marked, and what was measured is kept. The error is the first failure,
 * other than a sweep's overloaded step. result_deinit() is due in any case.
 */
struct error *experiment_run(const struct experiment *experiment, struct result *result);
