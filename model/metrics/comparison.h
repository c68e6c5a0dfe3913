// SPDX-License-Identifier: GPL-2.0-or-later
/* Two observations side by side. */
#pragma once

#include "model/metrics/observation.h"

/* A group in each, or NULL where it has no partner. */
struct pairing {
	const struct group_outcome *sides[2];
};

struct comparison {
	const struct observation *sides[2];
	struct distance distance;
	VEC(struct pairing) pairings; /* those of the first side, in its order, then the rest */
};

/* Pairs groups by name; two traces' namesakes by behaviour and place; and the rest by load. */
void comparison_init(struct comparison *comparison, const struct observation *a,
		     const struct observation *b);
void comparison_deinit(struct comparison *comparison);

static inline const char *pairing_name(const struct pairing *pairing)
{
	return (pairing->sides[0] ?: pairing->sides[1])->name;
}
