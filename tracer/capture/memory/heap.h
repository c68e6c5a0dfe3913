// SPDX-License-Identifier: GPL-2.0-or-later
/* Matches frees with allocations, and tallies both by the stack that allocated. */
#pragma once

#include "bpf/memory_events.h"
#include "tracer/capture/stacks/stacks.h"

struct heap;

struct heap *heap_new(const struct capture_context *context, struct stacks *stacks);
void heap_free(struct heap *heap);

void heap_note_call(struct heap *heap, const struct heap_event *event);

/* At an exec or an exit. What the process had not freed stays outstanding. */
void heap_forget(struct heap *heap, uint32_t tgid);

/* Tallies the largest allocations that it has been holding back. */
void heap_flush(struct heap *heap);

/* The allocations that there was no room to remember, so that their frees go unseen. */
uint64_t heap_lost(const struct heap *heap);
