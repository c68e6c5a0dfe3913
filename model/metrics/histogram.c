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

static void widen_to(struct histogram *histogram, size_t index)
{
	size_t old = histogram->buckets.len, added;

	if (!old)
		histogram->lowest = index;
	if (index >= histogram->lowest) {
		vec_extend(&histogram->buckets, index - histogram->lowest + 1);
		return;
	}
	added = histogram->lowest - index;
	vec_extend(&histogram->buckets, old + added);
	memmove(histogram->buckets.at + added, histogram->buckets.at, old * sizeof(struct bucket));
	memset(histogram->buckets.at, 0, added * sizeof(struct bucket));
	histogram->lowest = index;
}

static void add_to_bucket(struct histogram *histogram, size_t index, struct bucket more)
{
	if (index - histogram->lowest >= histogram->buckets.len)
		widen_to(histogram, index);
	histogram->buckets.at[index - histogram->lowest].count += more.count;
	histogram->buckets.at[index - histogram->lowest].sum += more.sum;
}

void histogram_add(struct histogram *histogram, int64_t ns)
{
	add_to_bucket(histogram, bucket_of(MAX(ns, 0)), (struct bucket){ 1, ns });
	histogram->count++;
	histogram->sum += ns;
	histogram->max = MAX(histogram->max, ns);
}

void histogram_merge(struct histogram *into, const struct histogram *other)
{
	for (size_t i = 0; i < other->buckets.len; i++)
		add_to_bucket(into, other->lowest + i, other->buckets.at[i]);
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
