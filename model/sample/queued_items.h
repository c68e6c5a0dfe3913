// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A queue in user space shows only by its wake-ups. An item that finds every consumer busy wakes
 * nobody, and its work is hidden in a longer burst.
 */
#pragma once

#include "model/sample/excerpt.h"

/* Gives each arrival that woke nobody a hand-off, and an equal part of such a burst. */
void infer_queued_items(struct excerpt *excerpt, const struct workload *workload);
