// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the kernel's events of one sample into channels and transfers. */
#pragma once

#include "core/format/handoffs.h"
#include "tracer/capture/handoffs/transfer_sampler.h"

struct sample_builder {
	int64_t origin_ns;
	uint64_t salt[2]; /* hides the addresses behind the keys, and is never written */
	int64_t timed_ns; /* the median run of the latest sample that timed any */
};

struct error *sample_builder_init(struct sample_builder *builder, int64_t origin_ns);

/* Takes the events in `span`, which counts from the trace's start. It reorders them. */
struct handoff_sample build_sample(struct sample_builder *builder, struct raw_sample *raw,
				   struct span span);
