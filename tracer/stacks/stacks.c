// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/stacks/stacks.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void stacks_configure(struct bpf_object *object, bool enabled)
{
}
struct error *stacks_open(const struct capture_context *context, struct stacks **stacks)
{
	return NULL;
}
void stacks_close(struct stacks *stacks)
{
}
void stacks_start(struct stacks *stacks, struct trace_writer *writer)
{
}
void stacks_drain(struct stacks *stacks)
{
}
uint32_t stacks_id(struct stacks *stacks, uint32_t token)
{
	return NONE;
}
void stacks_note_slice(struct stacks *stacks, const struct slice_event *event,
		       const struct slice *slice)
{
}
struct error *stacks_finish(struct stacks *stacks)
{
	return NULL;
}
uint64_t stacks_lost(const struct stacks *stacks)
{
	return 0;
}
