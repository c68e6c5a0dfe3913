// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/details.h"

#include <math.h>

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
		sum->amounts[i] += tally->amounts[i];
}
