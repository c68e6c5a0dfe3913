// SPDX-License-Identifier: GPL-2.0-or-later
/* Threads that do something too seldom to be caught by a window of a busy component. */
#pragma once

#include "model/sample/wakeup_index.h"

/*
 * Takes them out of `index`, whose windows will hold about `activations`, and returns true with an
 * index of them in `rare`, which can then have longer windows. Groups marked in `keep_whole` stay.
 */
bool split_off_low_rate_threads(struct wakeup_index *index, size_t activations,
				const bool *keep_whole, struct wakeup_index *rare);
