// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows wake-ups back from a moment, towards what began them. */
#pragma once

#include "core/format/slice_codec.h"
#include "model/analysis/workload.h"
#include "model/stalls/culprits.h"

/* One activation, up to the moment at which it did what the link before it was waiting for. */
struct chain_link {
	struct slice first; /* of the activation: its thread, and what woke it */
	struct span span;
	int64_t run_ns, waited_ns; /* on a CPU, and for one */
	struct cpu_wait longest_wait;
	int64_t blocked_ns; /* before it, if that is known */
};

typedef VEC(struct chain_link) chain_vec;

/* The slices around some moments, by thread and then by time. */
struct surroundings {
	slice_vec slices;
};

void surroundings_load(struct surroundings *near, struct workload *workload,
		       const struct span *spans, size_t count);
void surroundings_deinit(struct surroundings *near);

/* From what the thread, which may be NONE, was doing at the span's end, back as far as its start.
 */
void follow_chain(chain_vec *chain, const struct surroundings *near, uint32_t thread,
		  struct span span);
void chain_deinit(chain_vec *chain);
