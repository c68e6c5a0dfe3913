// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/details.h"

#include <math.h>

enum {
	BACKTRACES_MAX_BYTES = 1 << 29,
	ALLOCATION_OVERHEAD = 32,
};

void location_deinit(struct location *location)
{
	free(location->module);
	vec_each(frame, &location->frames) {
		free(frame->function);
		free(frame->file);
	}
	vec_free(&location->frames);
}

void stack_deinit(struct stack *stack)
{
	vec_free(&stack->locations);
}

void backtraces_deinit(struct backtraces *backtraces)
{
	vec_each(location, &backtraces->locations)
		location_deinit(location);
	vec_each(stack, &backtraces->stacks)
		stack_deinit(stack);
	vec_free(&backtraces->locations);
	vec_free(&backtraces->stacks);
}

bool backtraces_are_full(const struct backtraces *backtraces)
{
	return backtraces->bytes > BACKTRACES_MAX_BYTES;
}

void backtraces_add_location(struct backtraces *backtraces, struct location *location)
{
	backtraces->bytes += strlen(location->module) + ALLOCATION_OVERHEAD +
			     location->frames.cap * sizeof(struct frame);
	vec_each(frame, &location->frames)
		backtraces->bytes +=
			strlen(frame->function) + strlen(frame->file) + 2 * ALLOCATION_OVERHEAD;
	vec_extend(&backtraces->locations, location->id + 1);
	location_deinit(&backtraces->locations.at[location->id]);
	backtraces->locations.at[location->id] = *location;
	*location = (struct location){ 0 };
}

void backtraces_add_stack(struct backtraces *backtraces, struct stack *stack)
{
	backtraces->bytes += stack->locations.cap * sizeof(uint32_t) + ALLOCATION_OVERHEAD;
	vec_extend(&backtraces->stacks, stack->id + 1);
	stack_deinit(&backtraces->stacks.at[stack->id]);
	backtraces->stacks.at[stack->id] = *stack;
	*stack = (struct stack){ 0 };
}

void tally_scale(struct tally *tally, double share)
{
	for (int i = 0; i < TALLY_AMOUNTS && share < 1; i++)
		tally->amounts[i] = (uint64_t)round((double)tally->amounts[i] * share);
}

void tally_add(struct tally *sum, const struct tally *tally)
{
	sum->span.from_ns = MIN(sum->span.from_ns, tally->span.from_ns);
	sum->span.to_ns = MAX(sum->span.to_ns, tally->span.to_ns);
	for (int i = 0; i < TALLY_AMOUNTS; i++)
		sum->amounts[i] += MIN(tally->amounts[i], INT64_MAX - sum->amounts[i]);
}
