// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the times at which a workload changes its behaviour for good. */
#pragma once

#include "model/sample/wakeup_index.h"

typedef VEC(struct span) span_vec;

/* Appends spans that cover the timeline, in order: no more than `activations` are enough for. */
void find_segments(const struct wakeup_index *index, size_t activations, span_vec *segments);
