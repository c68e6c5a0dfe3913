// SPDX-License-Identifier: GPL-2.0-or-later
/* One play under one setting, with its commands, its cgroup and its scheduler. */
#pragma once

#include "replay/player.h"

/* What earlier rounds have shown of the commands that keep running. */
struct known_command {
	const char *command;
	bool loads_scheduler;
};

struct rounds {
	struct player player;
	VEC(struct known_command) commands;
	const char *activity; /* for the progress line */
	int64_t later_ns;     /* what is still to be played after the next round */
};

void rounds_deinit(struct rounds *rounds);

/* Adds the round to `result`, unless it fails. */
struct error *round_play(struct rounds *rounds, const struct setting *setting,
			 struct setting_result *result);

/* Whether the setting made it fail, as by starving the player, and others may still be played. */
bool round_was_overloaded(const struct error *error);

/* A new order in each round keeps the machine's drift from favouring one setting. */
void round_shuffle(index_vec *order);
