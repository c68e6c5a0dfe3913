// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/capture.h"

#include "tracer/capture/handoffs/handoffs.h"
#include "tracer/capture/locks/locks.h"
#include "tracer/capture/memory/memory.h"
#include "tracer/capture/stacks/stacks.h"
#include "tracer/capture/syscalls.h"

/* Each part is NULL if it is off. */
struct captures {
	struct capture_context context;
	struct stacks *stacks;
	struct syscalls *syscalls;
	struct memory *memory;
	struct handoffs *handoffs;
	struct locks *locks;
};

struct error *captures_open(const struct capture_context *context, struct captures **captures)
{
	struct captures *new = *captures = NEW(struct captures, 1);

	new->context = *context;
	if (context->captured & NEEDS_STACKS)
		TRY(stacks_open(&new->context, &new->stacks));
	if (context->captured & CAPTURE_SYSCALLS)
		TRY(syscalls_open(&new->context, new->stacks, &new->syscalls));
	if (context->captured & CAPTURE_MEMORY)
		TRY(memory_open(&new->context, new->stacks, &new->memory));
	if (context->captured & CAPTURE_HANDOFFS)
		new->handoffs = handoffs_open(&new->context);
	if (context->captured & CAPTURE_LOCKS)
		new->locks = locks_open(&new->context);
	return NULL;
}

void captures_close(struct captures *captures)
{
	if (!captures)
		return;
	if (captures->locks)
		locks_close(captures->locks);
	if (captures->handoffs)
		handoffs_close(captures->handoffs);
	if (captures->memory)
		memory_close(captures->memory);
	if (captures->syscalls)
		syscalls_close(captures->syscalls);
	if (captures->stacks)
		stacks_close(captures->stacks);
	free(captures);
}

uint32_t captures_enabled(const struct captures *captures)
{
	return captures->context.captured & ~(captures->handoffs ? 0 : CAPTURE_HANDOFFS) &
	       ~(captures->locks ? 0 : CAPTURE_LOCKS);
}

void captures_start(struct captures *captures, struct trace_writer *writer)
{
	if (captures->stacks)
		stacks_start(captures->stacks, writer);
	if (captures->handoffs)
		handoffs_start(captures->handoffs);
}

struct error *captures_follow(struct captures *captures, uint32_t tgid)
{
	return captures->memory ? memory_follow(captures->memory, tgid) : NULL;
}

void captures_note_slice(struct captures *captures, const struct slice_event *event,
			 const struct slice *slice)
{
	if (captures->context.captured & CAPTURE_STACKS)
		stacks_note_slice(captures->stacks, event, slice);
	if (captures->locks)
		locks_note_slice(captures->locks, slice);
}

void captures_drain(struct captures *captures)
{
	if (captures->stacks)
		stacks_drain(captures->stacks);
	if (captures->syscalls)
		syscalls_drain(captures->syscalls);
	if (captures->memory)
		memory_drain(captures->memory);
	if (captures->handoffs)
		handoffs_drain(captures->handoffs);
	if (captures->locks)
		locks_drain(captures->locks);
}

struct error *captures_finish(struct captures *captures)
{
	if (captures->handoffs)
		handoffs_finish(captures->handoffs);
	if (captures->syscalls)
		TRY(syscalls_finish(captures->syscalls));
	if (captures->memory)
		TRY(memory_finish(captures->memory));
	return captures->stacks ? stacks_finish(captures->stacks) : NULL;
}

uint64_t captures_lost(const struct captures *captures)
{
	return (captures->stacks ? stacks_lost(captures->stacks) : 0) +
	       (captures->memory ? memory_lost(captures->memory) : 0);
}

int64_t captures_cost_ns(const struct captures *captures)
{
	return captures && captures->locks ? locks_cost_ns(captures->locks) : 0;
}
