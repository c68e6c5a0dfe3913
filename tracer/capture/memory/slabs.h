// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the kernel's counts of slab objects into tallies. */
#pragma once

#include "bpf/memory_events.h"
#include "tracer/capture/context.h"

struct slab_seen {
	uint64_t allocs, frees;
};

struct slabs {
	VEC(struct slab_seen) seen; /* as of the last reading */
	int64_t read_ns;
};

/* Tallies how far the counters have risen. */
void slabs_read(struct slabs *slabs, const struct capture_context *context,
		const struct slab_counter *counters, size_t count);
void slabs_deinit(struct slabs *slabs);
