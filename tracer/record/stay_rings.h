// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the CPUs' rings of stays. */
#pragma once

#include "core/stay_filter.h"
#include "tracer/record/probes.h"

/* `positions` has an entry for each CPU, 0 at first. */
void stay_rings_drain(const struct shared_memory *memory, uint64_t *positions,
		      struct stay_filter *filter);
