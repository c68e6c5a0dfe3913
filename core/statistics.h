// SPDX-License-Identifier: GPL-2.0-or-later
/* The usual summary of a few measurements. */
#pragma once

#include <stddef.h>

struct statistics {
	double min, max, median, mean;
	double deviation; /* the standard deviation of the values themselves */
};

/* Sorts the values. All zeroes if there are none. */
struct statistics statistics_of(double *values, size_t count);
