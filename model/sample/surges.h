// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A window can hold only what happens at least once in its length. This finds surges of work that
 * are rarer, such as a collector's stop-the-world pauses, which decide the tail of the latency.
 */
#pragma once

#include "model/sample/segments.h"

/* Divides a segment, whose window is to hold about `activations`, into the two kinds of span. */
void find_surges(const struct wakeup_index *index, struct span segment, double activations,
		 span_vec *usual, span_vec *surges);
