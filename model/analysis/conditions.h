// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tells a condition from a lock by its use, where the futex call looked like a lock's. A lock's
 * waiters hand it on in their turn, and its holder was already running when a waiter came.
 */
#pragma once

#include "model/analysis/summary.h"

/* Fills an empty list, in order, and returns whether it found any. */
bool find_conditions(const struct summary *summary, futex_vec *conditions);
