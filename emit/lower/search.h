// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the encoding of a component that simulates nearest to its trace. */
#pragma once

#include "emit/lower/candidate.h"

/* Fails if every encoding stalls. candidate_deinit() is due even then. */
struct error *find_best_candidate(struct candidate *best, const struct lowering *lowering,
				  const struct component *component);
