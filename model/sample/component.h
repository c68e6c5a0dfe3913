// SPDX-License-Identifier: GPL-2.0-or-later
/* Components: sets of threads that wait for each other, and so are modelled together. */
#pragma once

#include "model/analysis/workload.h"

struct component {
	index_vec threads; /* ascending */
	uint64_t activations;
	int64_t run_ns;
	bool solo; /* one periodic thread, which nothing else waits for */
};

typedef VEC(struct component) component_vec;

/*
 * Idle threads are in none. Periodic groups of up to `most_solos` threads are taken apart, unless
 * they are marked in `keep_whole`.
 */
struct error *find_components(const struct workload *workload, size_t most_solos,
			      const uint32_t *keep_whole, component_vec *components);
void components_deinit(component_vec *components);

void component_add(struct component *component, const struct workload *workload, uint32_t thread);

/* The thread's position in `threads`, or NONE. */
uint32_t component_find(const struct component *component, uint32_t thread);
