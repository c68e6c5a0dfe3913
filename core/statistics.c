// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "core/util.h"

static int ascending(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

struct statistics statistics_of(double *values, size_t count)
{
	struct statistics result = { 0 };

	if (!count)
		return result;
	qsort(values, count, sizeof(*values), ascending);
	result.min = values[0];
	result.max = values[count - 1];
	result.median = (values[(count - 1) / 2] + values[count / 2]) / 2;
	for (size_t i = 0; i < count; i++)
		result.mean += values[i] / count;
	for (size_t i = 0; i < count; i++)
		result.deviation += pow(values[i] - result.mean, 2) / count;
	result.deviation = sqrt(result.deviation);
	return result;
}

struct sample sample_of(const double *values, size_t count)
{
	struct sample sample = { .count = count };

	for (size_t i = 0; i < count; i++)
		sample.mean += values[i] / count;
	for (size_t i = 0; count > 1 && i < count; i++)
		sample.variance += pow(values[i] - sample.mean, 2) / (count - 1);
	return sample;
}

/*
 * With t = sqrt(degrees) * tan(angle), Student's density is proportional to
 * cos(angle)^(degrees - 1) on a finite range. This sums it up to the share that is asked for.
 */
double student_t_critical(double confidence, double degrees)
{
	const double step = 1 / (400 * sqrt(degrees));
	double left =
		confidence * sqrt(M_PI) / 2 * exp(lgamma(degrees / 2) - lgamma((degrees + 1) / 2));

	for (int i = 0; (i + 0.5) * step < M_PI_2; i++) {
		double area = step * pow(cos((i + 0.5) * step), degrees - 1);

		if (area >= left)
			return sqrt(degrees) * tan((i + left / area) * step);
		left -= area;
	}
	return INFINITY;
}

double welch_margin(struct sample a, struct sample b, double confidence)
{
	double of_a = a.variance / a.count, of_b = b.variance / b.count, degrees;

	if (of_a + of_b <= 0)
		return 0;
	degrees = pow(of_a + of_b, 2) / (of_a * of_a / (a.count - 1) + of_b * of_b / (b.count - 1));
	return student_t_critical(confidence, degrees) * sqrt(of_a + of_b);
}
