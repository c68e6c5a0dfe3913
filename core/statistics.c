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
	const double step = 1 / (150 * sqrt(degrees));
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

void pool_variances(const struct sample *samples, size_t count, double *variance, double *degrees)
{
	const double rejecting_quantile = 1.28; /* of the normal distribution, at 90% */
	double squares = 0, logs = 0, inverses = 0, groups = -1, statistic, critical;

	*variance = *degrees = 0;
	for (const struct sample *sample = samples; sample < samples + count; sample++) {
		if (sample->count < 2)
			continue;
		groups++;
		*degrees += sample->count - 1;
		squares += (sample->count - 1) * sample->variance;
		logs += (sample->count - 1) * log(sample->variance);
		inverses += 1.0 / (sample->count - 1);
	}
	if (groups < 1)
		return;
	*variance = squares / *degrees;
	statistic =
		(*degrees * log(*variance) - logs) / (1 + (inverses - 1 / *degrees) / (3 * groups));
	/* Wilson and Hilferty's chi-square. */
	critical =
		groups * pow(1 - 2 / (9 * groups) + rejecting_quantile * sqrt(2 / (9 * groups)), 3);
	*degrees = statistic > critical ? 0 : *degrees;
}

size_t rounds_for_power(double difference, double variance, double confidence, double power)
{
	double z = student_t_critical(confidence, 1000);
	/* Guenther's correction, for the variance's being estimated. */
	double rounds = fmin(variance * pow((z + power) / difference, 2) + z * z / 4, 1e6);

	return (size_t)ceil(rounds);
}
