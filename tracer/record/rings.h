// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the CPUs' rings of slices, in place, as one sequence ordered by end time. */
#pragma once

#include "tracer/record/probes.h"

typedef void slice_event_visitor(void *context, const struct slice_event *event);

/*
 * Visits the slices that ended by until_ns, which must not be in the future. A thread's slice is
 * in its ring before that thread can run anywhere else, so its slices never come out of order.
 */
void rings_drain(const struct shared_memory *memory, uint64_t until_ns, slice_event_visitor *visit,
		 void *context);

/* The records that the programs have had to drop so far. */
uint64_t rings_lost(const struct shared_memory *memory);
