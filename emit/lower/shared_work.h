// SPDX-License-Identifier: GPL-2.0-or-later
/* A pool that is given more threads must not find more work than it had. */
#pragma once

#include "emit/lower/encoding.h"

/*
 * Threads that wake each other, as a garbage collector's do, all join in however many they are.
 * This cuts their bursts, to the same work in more pieces. Call it before the what-ifs are applied.
 */
void divide_shared_work(struct component *encoded, const struct component *traced,
			const struct lowering *lowering);
