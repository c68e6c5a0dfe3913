// SPDX-License-Identifier: GPL-2.0-or-later
/* Picks the few windows of a timeline that, repeated, stand for all of it. */
#pragma once

#include "model/sample/segments.h"

struct sample_window {
	struct span span;
	span_vec stands_for; /* empty if the window stands only for itself */
	double repeats;	     /* in one pass through the windows; a whole number */
};

typedef VEC(struct sample_window) window_vec;

/*
 * Appends windows, in playing order, whose windows hold about `activations` in all. Without
 * segments, one sample stands for everything.
 */
void choose_windows(const struct wakeup_index *index, const span_vec *segments, size_t activations,
		    window_vec *windows);
void sample_windows_deinit(window_vec *windows);

/* Whether choose_windows() would give more than one. It is far quicker. */
bool needs_several_windows(const struct wakeup_index *index, const span_vec *segments,
			   size_t activations);
