// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs the real program once, and takes the score that it prints. */
#pragma once

#include <regex.h>

#include "replay/supervisor.h"

struct scored_program {
	char *const *argv;
	const regex_t *score; /* its first group, or else all of it, matches the number */
	bool lower_is_better;
	int64_t timeout_ns;
};

struct error *program_play(const struct scored_program *program,
			   const struct supervision *supervision, struct outcome *outcome);
