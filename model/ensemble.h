// SPDX-License-Identifier: GPL-2.0-or-later
/* Ensembles: sets of threads that wait for each other, and so are modelled together. */
#pragma once

#include "model/workload.h"

struct ensemble {
	index_vec threads; /* ascending */
	uint64_t activations;
	int64_t run_ns;
	bool solo; /* one periodic thread, which nothing else waits for */
};

typedef VEC(struct ensemble) ensemble_vec;

/*
 * Idle threads are in none. Periodic groups of up to `most_solos` threads are taken apart, unless
 * they are marked in `keep_whole`.
 */
struct error *find_ensembles(const struct workload *workload, size_t most_solos,
			     const uint32_t *keep_whole, ensemble_vec *ensembles);
void ensembles_deinit(ensemble_vec *ensembles);

void ensemble_add(struct ensemble *ensemble, const struct workload *workload, uint32_t thread);

/* The thread's position in `threads`, or NONE. */
uint32_t ensemble_find(const struct ensemble *ensemble, uint32_t thread);
