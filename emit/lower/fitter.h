// SPDX-License-Identifier: GPL-2.0-or-later
/* Fits one encoding of a component to a size, and judges it by dry runs. */
#pragma once

#include "emit/lower/emit_ctx.h"
#include "model/program/compose.h"

struct draft {
	struct script script; /* with its costs not yet deducted */
	size_t bytes;
	double error;	 /* by the dry run; infinite if it stalls */
	double unqueued; /* the share of its waits whose waker is early, and is lost or held up */
};

struct fitter {
	const struct emit_ctx *ctx;
	const struct wakeup_index *index;
	span_vec segments;
	struct profile original;
	size_t bytes;
	size_t most_activations;
	uint64_t handoffs;
	unsigned relevant_approximations;
};

void fitter_init(struct fitter *fitter, const struct emit_ctx *ctx,
		 const struct wakeup_index *index, size_t bytes);
void fitter_deinit(struct fitter *fitter);

/* Adds spare posts until the dry run is content, and keeps the best draft on the way. */
struct error *fitter_fit(const struct fitter *fitter, const struct encoding *encoding,
			 struct draft *best);

/* Fitting comes before anything; among drafts that do not fit, the smaller is better. */
bool draft_is_better(const struct draft *a, const struct draft *b, size_t bytes);

/* The shortest time for which rt-app can block on a timer. */
int64_t shortest_block_ns(void);
