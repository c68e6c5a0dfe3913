// SPDX-License-Identifier: GPL-2.0-or-later
/* Threads that do something too seldom to be caught by a window of a busy ensemble. */
#pragma once

#include "model/census.h"

/*
 * Takes them out of `census`, whose windows will hold about `activations`, and returns true with a
 * census of them in `rare`, which can then have longer windows. Groups marked in `keep_whole` stay.
 */
bool split_off_rarities(struct census *census, size_t activations, const uint32_t *keep_whole,
			struct census *rare);
