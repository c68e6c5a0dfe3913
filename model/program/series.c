// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/series.h"

#include <math.h>

#include "core/statistics.h"

/* Steps of about the golden ratio put long and short times evenly among each other. */
static size_t mixing_stride(size_t count)
{
	size_t stride = MAX(lround(0.382 * count), 1);

	while (greatest_common_divisor(stride, count) > 1)
		stride++;
	return stride;
}

struct series series_of_quantiles(const struct histogram *histogram, size_t count, size_t turns)
{
	size_t share = CLAMP(turns, 1, TAIL_VISITS), parts = count * share + (turns > 0);
	AUTO_FREE double *means = NEW(double, parts);
	struct series series = { 0 };
	size_t stride = mixing_stride(count);

	histogram_condense(histogram, means, parts);
	for (size_t i = 0; i < count; i++)
		vec_push(&series.times_ns,
			 fmax(sample_of(&means[(i * stride + count / 2) % count * share], share)
				      .mean,
			      1));
	series.tail_ns = fmax(means[parts - 1], 1);
	return series;
}

/* Lindley's recursion, in mean gaps, for a server that takes the same time for each. */
static void find_backlogs(const double *gaps_ns, size_t count, double *backlogs)
{
	double mean_ns = sample_of(gaps_ns, count).mean, backlog = 0;

	for (size_t i = 0; i < count; i++)
		backlogs[i] = backlog =
			fmax(backlog + BACKLOG_LOAD - ratio(gaps_ns[i], mean_ns), 0);
	statistics_of(backlogs, count);
}

struct series series_of_gaps(const gap_vec *gaps_ns, size_t count)
{
	AUTO_FREE double *backlogs = NEW(double, gaps_ns->len);
	double longest, median, nearest = INFINITY;
	struct series series = { 0 };
	size_t best = 0;

	find_backlogs(gaps_ns->at, gaps_ns->len, backlogs);
	longest = backlogs[gaps_ns->len - 1 - gaps_ns->len / (2 * count)];
	median = backlogs[gaps_ns->len / 2];
	for (size_t first = 0; first + count <= gaps_ns->len; first += count / 8 + 1) {
		double distance;

		find_backlogs(&gaps_ns->at[first], count, backlogs);
		distance = fabs(backlogs[count - 1] - longest) + fabs(backlogs[count / 2] - median);
		best = distance < nearest ? first : best;
		nearest = fmin(nearest, distance);
	}
	for (size_t i = 0; i < count; i++)
		vec_push(&series.times_ns, gaps_ns->at[(best + i) % gaps_ns->len] + 1);
	return series;
}

void series_deinit(struct series *series)
{
	vec_free(&series->times_ns);
}

void series_scale_to(struct series *series, double mean_ns)
{
	double factor = ratio(mean_ns, sample_of(series->times_ns.at, series->times_ns.len).mean);

	vec_each(time_ns, &series->times_ns)
		*time_ns *= factor;
	series->tail_ns *= factor;
}

double series_next(struct series *series)
{
	return series->times_ns.at[series->next++ % series->times_ns.len];
}

bool histogram_is_steady(const struct histogram *histogram)
{
	double mean_ns = ratio(histogram->sum, histogram->count), deviation_ns = 0;

	vec_each(bucket, &histogram->buckets)
		deviation_ns += fabs(bucket->sum - mean_ns * bucket->count);
	return deviation_ns <= STEADY_SHARE * histogram->sum;
}

bool histogram_has_tail(const struct histogram *histogram, size_t count)
{
	CLEANUP(series_deinit)
	struct series series = series_of_quantiles(histogram, count, TAIL_VISITS / count + 1);

	return histogram->count >= TAIL_VISITS &&
	       series.tail_ns > TAIL_FACTOR * statistics_of(series.times_ns.at, count).max;
}
