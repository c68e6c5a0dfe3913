// SPDX-License-Identifier: GPL-2.0-or-later
/* Rewrites a program in what one dialect can say. The result is a program too. */
#pragma once

#include "emit/lower/encoding.h"
#include "emit/lower/overhead.h"

struct lowered {
	struct program program;
	VEC(struct encoding) encodings; /* by component */

	/* As shares of all the waits. */
	struct compromises compromises;
	struct shortfall shortfall;
};

/*
 * `earlier` is NULL, or the result for a program of another size from the same sampled trace: its
 * encodings are kept unless they stall. lowered_deinit() is due even after a failure.
 */
struct error *lower(struct lowered *lowered, const struct lowering *lowering,
		    const struct lowered *earlier);
void lowered_deinit(struct lowered *lowered);
