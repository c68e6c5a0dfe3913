// SPDX-License-Identifier: GPL-2.0-or-later
/* Fits one encoding of an ensemble to a size, and judges it by dry runs. */
#pragma once

#include "emit/rtapp/production.h"
#include "model/compose.h"

struct draft {
	struct script script; /* with its costs not yet deducted */
	size_t bytes;
	double error;	 /* by the dry run; infinite if it stalls */
	double unqueued; /* the share of its waits whose waker is early, and is lost or held up */
};

struct drafter {
	const struct production *production;
	const struct census *census;
	span_vec epochs;
	struct profile original;
	size_t bytes;
	size_t most_activations;
	uint64_t handoffs;
	unsigned relevant_liberties;
};

void drafter_init(struct drafter *drafter, const struct production *production,
		  const struct census *census, size_t bytes);
void drafter_deinit(struct drafter *drafter);

/* Adds spare posts until the dry run is content, and keeps the best draft on the way. */
struct error *drafter_fit(const struct drafter *drafter, const struct encoding *encoding,
			  struct draft *best);

/* Fitting comes before anything; among drafts that do not fit, the smaller is better. */
bool draft_is_better(const struct draft *a, const struct draft *b, size_t bytes);

/* The shortest time for which rt-app can block on a timer. */
int64_t shortest_block_ns(void);
