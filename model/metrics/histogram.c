// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/metrics/histogram.h"

#include <math.h>

enum {
	OCTAVE_BITS = 5,
	FINEST_BITS = 4 /* buckets are at least 16 ns wide */
};

static size_t bucket_of(uint64_t ns)
{
	uint64_t value = ns >> FINEST_BITS;
	int shift = MAX(63 - __builtin_clzll(value | 1) - OCTAVE_BITS, 0);

	return ((size_t)shift << OCTAVE_BITS) + (value >> shift);
}

void histogram_add(struct histogram *histogram, int64_t ns)
{
	size_t index = bucket_of(MAX(ns, 0));

	vec_extend(&histogram->buckets, index + 1);
	histogram->buckets.at[index].count++;
	histogram->buckets.at[index].sum += ns;
	histogram->count++;
	histogram->sum += ns;
	histogram->max = MAX(histogram->max, ns);
}

void histogram_merge(struct histogram *into, const struct histogram *other)
{
	vec_extend(&into->buckets, other->buckets.len);
	for (size_t i = 0; i < other->buckets.len; i++) {
		into->buckets.at[i].count += other->buckets.at[i].count;
		into->buckets.at[i].sum += other->buckets.at[i].sum;
	}
	into->count += other->count;
	into->sum += other->sum;
	into->max = MAX(into->max, other->max);
}

void histogram_deinit(struct histogram *histogram)
{
	vec_free(&histogram->buckets);
	*histogram = (struct histogram){ 0 };
}

static double value_at(const struct histogram *histogram, double wanted, bool by_sum)
{
	vec_each(bucket, &histogram->buckets) {
		wanted -= by_sum ? bucket->sum : bucket->count;
		if (wanted < 0)
			return ratio(bucket->sum, bucket->count);
	}
	return histogram->max;
}

double histogram_quantile(const struct histogram *histogram, double share)
{
	return value_at(histogram, share * histogram->count, false);
}

double histogram_quantile_by_sum(const struct histogram *histogram, double share)
{
	return value_at(histogram, share * histogram->sum, true);
}

void histogram_condense(const struct histogram *histogram, double *means, size_t parts)
{
	double part_size = ratio(histogram->count, parts), room = part_size;
	size_t part = 0;

	memset(means, 0, parts * sizeof(*means));
	vec_each(bucket, &histogram->buckets) {
		for (double left = bucket->count; left > 0 && part < parts;) {
			double taken = fmin(left, room);

			means[part] += taken * bucket->sum / bucket->count / part_size;
			left -= taken;
			room -= taken;
			if (room <= 0) {
				part++;
				room = part_size;
			}
		}
	}
}
