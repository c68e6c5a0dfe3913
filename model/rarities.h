// SPDX-License-Identifier: GPL-2.0-or-later
/* Threads that do something too seldom to be caught by a window of a busy ensemble. */
#pragma once

#include "model/timeline.h"

/*
 * Moves them from `ensemble`, whose windows will hold about `activations`, to `rare`, which can
 * then have longer windows. Groups marked in `keep_whole` are left where they are.
 */
void split_off_rarities(const struct timeline *timeline, struct ensemble *ensemble,
			size_t activations, const uint32_t *keep_whole, struct ensemble *rare);
