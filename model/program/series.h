// SPDX-License-Identifier: GPL-2.0-or-later
/* A few times that stand for many: quantiles where only their spread matters, or a window in order.
 */
#pragma once

#include "model/program/demand.h"

struct series {
	VEC(double) times_ns;
	size_t next;
	double tail_ns; /* one that stands for the rare long ones, which the others leave out */
};

/* `count` quantiles, well mixed. With `turns` through those for each tail; 0 for no tail. */
struct series series_of_quantiles(const struct histogram *histogram, size_t count, size_t turns);
/* `count` gaps in their order, from where arrivals queue up about as they do in all. */
struct series series_of_gaps(const gap_vec *gaps_ns, size_t count);
void series_deinit(struct series *series);

void series_scale_to(struct series *series, double mean_ns);
/* It starts over after the last. */
double series_next(struct series *series);

/* Whether one time would do for all. */
bool histogram_is_steady(const struct histogram *histogram);
bool histogram_has_tail(const struct histogram *histogram, size_t count);
