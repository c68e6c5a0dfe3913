// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays an rt-app file in rounds under each of some settings, and scores every round. */
#pragma once

#include <signal.h>

#include "core/json.h"
#include "replay/result.h"
#include "replay/setting.h"

struct experiment {
	const char *path;    /* of the file */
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

/* Takes over the root of the file. result_deinit() is due even after a failure. */
struct error *experiment_run(const struct experiment *experiment, json_object *root,
			     struct result *result);

/* The same for the text of a C file. */
struct error *experiment_run_c(const struct experiment *experiment, const char *source,
			       struct result *result);
