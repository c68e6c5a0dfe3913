// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays an rt-app file in rounds under each of some settings, and scores every round. */
#pragma once

#include <signal.h>

#include "replay/app_file.h"
#include "replay/result.h"
#include "replay/setting.h"

struct experiment {
	const struct app_file *file;
	const char *program; /* rt-app */
	VEC(struct setting) settings;
	uint32_t rounds;
	int64_t warm_up_ns, duration_ns;
	int command_output_fd; /* for the settings' commands */
	/* A count of requests to stop. The first ends the round, another also an `after` command.
	 */
	const volatile sig_atomic_t *stop;
	const struct notifier *notifier;
};

/* result_deinit() is due even after a failure. */
struct error *experiment_run(const struct experiment *experiment, struct result *result);
