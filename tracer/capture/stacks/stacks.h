// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the kernel's stack tokens into backtraces, and tallies blocks and wake-ups by them. */
#pragma once

#include "tracer/capture/context.h"

struct stacks;

/* stacks_close() is due even after a failure, unless *stacks was left NULL. */
struct error *stacks_open(const struct capture_context *context, struct stacks **stacks);
void stacks_close(struct stacks *stacks);

void stacks_start(struct stacks *stacks, struct trace_writer *writer);
void stacks_drain(struct stacks *stacks);
uint32_t stacks_id(struct stacks *stacks, uint32_t token);
void stacks_note_slice(struct stacks *stacks, const struct slice_event *event,
		       const struct slice *slice);
struct error *stacks_finish(struct stacks *stacks);
uint64_t stacks_lost(const struct stacks *stacks);
