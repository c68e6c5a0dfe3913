// SPDX-License-Identifier: GPL-2.0-or-later
/* Tallies allocations by stack, and slab objects by cache. */
#pragma once

#include "tracer/capture/stacks/stacks.h"

struct memory;

/* memory_close() is due even after a failure, unless *memory was left NULL. */
struct error *memory_open(const struct capture_context *context, struct stacks *stacks,
			  struct memory **memory);
void memory_close(struct memory *memory);

/* As captures_follow(). An error ends the recording, so a process that has gone is none. */
struct error *memory_follow(struct memory *memory, uint32_t tgid);
void memory_drain(struct memory *memory);
struct error *memory_finish(struct memory *memory);
uint64_t memory_lost(const struct memory *memory);
