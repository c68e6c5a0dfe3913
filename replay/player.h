// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays a plan once in rt-app. */
#pragma once

#include "replay/logs.h"
#include "replay/supervisor.h"

/* Leaves no process and no file behind. logs_deinit() is due even after a failure. */
struct error *player_play(const char *program, const struct plan_file *file,
			  const struct supervision *supervision, struct logs *logs);

/* Times rt-app's busy loop on one CPU, in a quarter of a second. */
struct error *player_calibrate(const char *program, uint32_t cpu,
			       const struct supervision *supervision, int32_t *ns_per_loop);
