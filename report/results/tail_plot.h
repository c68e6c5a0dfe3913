// SPDX-License-Identifier: GPL-2.0-or-later
/* Latency against percentile, for several distributions in one picture. */
#pragma once

#include <stdio.h>

#include "core/memory.h"

struct tail_point {
	double share; /* of the values that are no longer; 1 for the longest */
	double ns;
};

struct tail_curve {
	const char *name;
	const struct tail_point *points;
	size_t count;
};

/* As SVG, with a key. */
void tail_plot(FILE *out, const struct tail_curve *curves, size_t count);
