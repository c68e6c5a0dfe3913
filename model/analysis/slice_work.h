// SPDX-License-Identifier: GPL-2.0-or-later
/* CPU time is work only at one speed. */
#pragma once

#include "core/format/trace.h"

static inline int64_t at_top_frequency(const struct slice *slice, int64_t time_ns)
{
	return time_ns - (int64_t)((double)time_ns * slice->slowdown / SPEED_FULL);
}

/* A slice's demand for CPU time, on the machine's biggest CPU at its top frequency. */
int64_t slice_work(const struct machine *machine, const struct slice *slice);
