// SPDX-License-Identifier: GPL-2.0-or-later
/* Whatever plays a round: rt-app, a C file or the real program. */
#pragma once

#include "replay/app_file.h"
#include "replay/program_player.h"
#include "replay/reproducer.h"

/* What is played, and for how long. */
struct play_options {
	const struct app_file *file; /* or NULL for the program */
	const char *rtapp;
	struct scored_program program;
	int64_t warm_up_ns, duration_ns;
	int command_output_fd; /* for the settings' commands */
	/* A count of requests to stop. The first ends the round, another also an `after` command.
	 */
	const volatile sig_atomic_t *stop;
	const struct notifier *notifier;
};

struct player {
	const struct play_options *options;
	struct app app;
	struct reproducer reproducer;
	played_task_vec tasks;
	double calibration; /* nanoseconds for a turn of its loop */
};

/* Describes what will be played in `result`. Both are to be released even after a failure. */
struct error *player_init(struct player *player, const struct play_options *options,
			  struct result *result);
void player_deinit(struct player *player);

/* Finds what would keep it from playing under the setting. */
struct error *player_check(const struct player *player, const struct setting *setting);
struct error *player_play(const struct player *player, const struct supervision *supervision,
			  struct outcome *outcome);
