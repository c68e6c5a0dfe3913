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
