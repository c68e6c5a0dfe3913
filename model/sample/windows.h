// SPDX-License-Identifier: GPL-2.0-or-later
/* Picks the few windows of a timeline that, repeated, stand for all of it. */
#pragma once

#include "model/sample/segments.h"

struct sample_window {
	struct span span;
	span_vec stands_for; /* empty if it stands only for itself */
	uint64_t repeats;    /* in one pass through the windows */
	double visits;	     /* how many passes all that it stands for makes */
};

typedef VEC(struct sample_window) window_vec;

/* Appends windows, in playing order, that hold about `activations` in all. Counts the segments. */
size_t choose_windows(const struct wakeup_index *index, size_t activations, window_vec *windows);
void sample_windows_deinit(window_vec *windows);
