// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the CPUs' rings of intervals. */
#pragma once

#include "core/interval_filter.h"
#include "tracer/record/probes.h"

/* `positions` has an entry for each CPU, 0 at first. */
void interval_rings_drain(const struct shared_memory *memory, uint64_t *positions,
			  struct interval_filter *filter);
