// SPDX-License-Identifier: GPL-2.0-or-later
/* A distribution of durations, in buckets about 2% wide that keep their exact sums. */
#pragma once

#include "core/memory.h"

struct bucket {
	uint64_t count;
	double sum;
};

/* All zeroes is an empty one. */
struct histogram {
	VEC(struct bucket)
	buckets; /* from the lowest that is used: there may be one for every thread */
	size_t lowest;
	uint64_t count;
	double sum;
	int64_t max;
};

void histogram_add(struct histogram *histogram, int64_t ns);
void histogram_merge(struct histogram *into, const struct histogram *other);
void histogram_deinit(struct histogram *histogram);

/* The value that this share of the values lie below; 0 if there are none. */
double histogram_quantile(const struct histogram *histogram, double share);

/* The value below which lies this share of the sum. */
double histogram_quantile_by_sum(const struct histogram *histogram, double share);

/* Cuts the sorted values into equal parts and gives each part's mean, so that the mean is kept. */
void histogram_condense(const struct histogram *histogram, double *means, size_t parts);
