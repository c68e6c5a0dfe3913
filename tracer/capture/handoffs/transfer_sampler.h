// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Attaches the program on sys_exit for each sample, and detaches it in between. This has a thread
 * of its own, since attaching may wait for an RCU grace period, in which the slices' rings fill.
 */
#pragma once

#include "bpf/transfer_events.h"
#include "tracer/capture/context.h"

/* The span is by the programs' clock. Events are unsorted, and some may lie outside it. */
struct raw_sample {
	struct span span;
	VEC(struct transfer_event) events;
};

typedef VEC(struct raw_sample) raw_sample_vec;

struct transfer_sampler;

/* It fails if the kernel refuses the program. transfer_sampler_free() is due even then. */
struct error *transfer_sampler_new(const struct capture_context *context,
				   struct transfer_sampler **sampler);
void transfer_sampler_free(struct transfer_sampler *sampler);

/* Once the targets are traced. The first sample begins now, or with the first window. */
void transfer_sampler_start(struct transfer_sampler *sampler);

/* Ends the sample under way. The error, which is returned once, tells why sampling ended early. */
struct error *transfer_sampler_stop(struct transfer_sampler *sampler);

/* The samples that have ended since the last call. The caller frees them. */
raw_sample_vec transfer_sampler_take(struct transfer_sampler *sampler);
