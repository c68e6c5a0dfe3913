// SPDX-License-Identifier: GPL-2.0-or-later
/* Has perf report every fork, exec and executable mapping on the machine. */
#pragma once

#include <linux/perf_event.h>

#include "tracer/capture/stacks/mappings.h"

struct event_ring {
	int fd; /* readable when the ring is filling up */
	struct perf_event_mmap_page *header;
};

typedef VEC(struct event_ring) event_ring_vec;

/* False, with errno set, if a CPU that is online cannot be watched. None is then. */
bool mapping_events_init(event_ring_vec *rings, uint32_t cpu_count);
void mapping_events_deinit(event_ring_vec *rings);

void mapping_events_drain(const event_ring_vec *rings, struct mappings *all);
