// SPDX-License-Identifier: GPL-2.0-or-later
/* Sums tallies that have the same key. */
#pragma once

#include "core/format/details.h"

typedef VEC(struct tally) tally_vec;

/* All zeroes is an empty one. */
struct tally_sums {
	struct tally_entry *table;
	bool overflowed; /* there were too many keys, and the last to come were dropped */
};

void tally_sums_add(struct tally_sums *sums, const struct tally *tally);

/* Empties the table, and returns the sums heaviest first. The caller frees them. */
tally_vec tally_sums_take(struct tally_sums *sums);

/* For qsort: by time or bytes where the kind has them, then by count, then by key. */
int tally_heavier_first(const void *left, const void *right);
