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

/* What some measurements say of the distribution that they came from. */
struct sample {
	size_t count;
	double mean;
	double variance; /* the unbiased estimate; 0 from a single value */
};

struct sample sample_of(const double *values, size_t count);

/* The t that |T| stays below with this probability, in Student's distribution. */
double student_t_critical(double confidence, double degrees);

/* Half the width of Welch's interval for b.mean - a.mean. Each side needs two values or more. */
double welch_margin(struct sample a, struct sample b, double confidence);

/* Gives 0 degrees of freedom if Bartlett's test finds that the samples vary differently. */
void pool_variances(const struct sample *samples, size_t count, double *variance, double *degrees);

/*
 * The size of two samples that show a difference of their means, with the chance whose normal
 * quantile is `power`. `variance` is the sum of theirs. At most a million.
 */
size_t rounds_for_power(double difference, double variance, double confidence, double power);
