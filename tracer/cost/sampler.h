// SPDX-License-Identifier: GPL-2.0-or-later
/* Samples the kernel stack on every CPU. */
#pragma once

#include "core/error.h"

/* A prime, so that it does not keep step with periodic work. */
enum {
	SAMPLES_PER_S = 4999
};

/* `frames` run from the innermost outward. An idle CPU has process 0. */
typedef void sample_visitor(void *context, uint32_t process, const uint64_t *frames, size_t count);

struct sampler {
	sample_visitor *visit;
	void *context;
	bool by_cycles; /* which can interrupt code that runs with interrupts off, as cpu-clock
			   cannot */
	uint64_t lost;
	int map_fd;
	struct perf_buffer *buffer;
};

/* It must not be moved. sampler_deinit() is due even after a failure. */
struct error *sampler_init(struct sampler *sampler, sample_visitor *visit, void *context);
void sampler_deinit(struct sampler *sampler);

/* Visits the samples so far. The buffers hold about a fifth of a second. */
void sampler_drain(struct sampler *sampler);
