// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/memory/memory.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void memory_configure(struct bpf_object *object, bool enabled)
{
}
struct error *memory_open(const struct capture_context *context, struct stacks *stacks,
			  struct memory **memory)
{
	return NULL;
}
void memory_close(struct memory *memory)
{
}
struct error *memory_follow(struct memory *memory, uint32_t tgid)
{
	return NULL;
}
void memory_drain(struct memory *memory)
{
}
struct error *memory_finish(struct memory *memory)
{
	return NULL;
}
uint64_t memory_lost(const struct memory *memory)
{
	return 0;
}
