// SPDX-License-Identifier: GPL-2.0-or-later
/* The encoding of the records in details.h, by the rules in records.h. */
#pragma once

#include "core/format/bytes.h"
#include "core/format/details.h"

void location_put(byte_vec *out, const struct location *location);

void stack_put(byte_vec *out, const struct stack *stack);

void tally_put(byte_vec *out, const struct tally *tally);
bool tally_get(struct cursor *in, struct tally *tally);

/* These read a chunk's worth, or until the backtraces are full. An id from `most` on is damage. */
bool locations_get(struct cursor *in, struct backtraces *backtraces, size_t most);
bool stacks_get(struct cursor *in, struct backtraces *backtraces, size_t most);
