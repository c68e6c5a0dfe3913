// SPDX-License-Identifier: GPL-2.0-or-later
/* How many threads wake together. */
#pragma once

#include "core/format/trace_reader.h"

/*
 * A group's herd size: one in a hundred of its wake-ups comes in an interval in which at least so
 * many of its threads wake. Gives one for each group, and then one for all together. `group_of` is
 * by thread id, and NONE leaves a thread out. The caller frees the result.
 */
uint32_t *herd_sizes(struct trace *trace, struct span span, int64_t interval_ns,
		     const uint32_t *group_of, uint32_t groups);

/* Whether a replay's size shows a herd that the original's does not. */
bool herd_is_new(uint32_t original, uint32_t replay, int64_t interval_ns);
