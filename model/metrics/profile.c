// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/metrics/profile.h"

#include <math.h>

enum {
	PROBES = 1 << 15,
	QUANTILE_STEPS = 20
};

void profile_init(struct profile *profile, struct span span)
{
	/* An odd distance between probes does not keep step with a program's round periods. */
	*profile =
		(struct profile){ .span = span, .probe_ns = (span_length(span) / PROBES + 1) | 1 };
	vec_extend(&profile->runnable_change, span_length(span) / profile->probe_ns + 2);
}

void profile_deinit(struct profile *profile)
{
	vec_free(&profile->work_ns);
	histogram_deinit(&profile->bursts);
	vec_free(&profile->runnable_change);
	vec_free(&profile->runnable_shares);
}

static size_t next_probe(const struct profile *profile, int64_t time_ns)
{
	int64_t since_ns = CLAMP(time_ns - profile->span.from_ns, 0, span_length(profile->span));

	return (since_ns + profile->probe_ns - 1) / profile->probe_ns;
}

void profile_add_runnable(struct profile *profile, int64_t from_ns, int64_t to_ns)
{
	profile->runnable_change.at[next_probe(profile, from_ns)]++;
	profile->runnable_change.at[next_probe(profile, to_ns)]--;
}

void profile_add_work(struct profile *profile, uint32_t thread, int64_t from_ns, int64_t to_ns,
		      int64_t work_ns)
{
	vec_extend(&profile->work_ns, thread + 1);
	profile->work_ns.at[thread] += llround(
		work_ns * ratio(span_overlap(profile->span, from_ns, to_ns), to_ns - from_ns));
}

void profile_add_burst(struct profile *profile, int64_t end_ns, int64_t work_ns, bool woken_by_peer)
{
	if (!span_holds(profile->span, end_ns))
		return;
	histogram_add(&profile->bursts, MAX(work_ns, NS_PER_US));
	profile->peer_wakeups += woken_by_peer;
}

void profile_close(struct profile *profile)
{
	size_t probes = next_probe(profile, profile->span.to_ns);
	int64_t level = 0;

	for (size_t i = 0; i < probes; i++) {
		level += profile->runnable_change.at[i];
		vec_extend(&profile->runnable_shares, level + 1);
		profile->runnable_shares.at[level] += 1.0 / probes;
	}
	vec_free(&profile->runnable_change);
}

double relative_gap(double a, double b)
{
	return ratio(fabs(a - b), fmax(a, b));
}

static int descending(const void *left, const void *right)
{
	return COMPARE(*(const double *)right, *(const double *)left);
}

static void rank_utilisation(const struct profile *profile, size_t threads, share_vec *shares)
{
	vec_each(work_ns, &profile->work_ns)
		vec_push(shares, ratio(*work_ns, span_length(profile->span)));
	vec_sort(shares, descending);
	vec_extend(shares, threads);
}

static double cpu_distance(const struct profile *a, const struct profile *b)
{
	size_t threads = MAX(a->work_ns.len, b->work_ns.len);
	AUTO_VEC share_vec x = { 0 };
	AUTO_VEC share_vec y = { 0 };
	double gaps = 0, larger = 0;

	rank_utilisation(a, threads, &x);
	rank_utilisation(b, threads, &y);
	for (size_t i = 0; i < MIN(x.len, y.len); i++) {
		gaps += fabs(x.at[i] - y.at[i]);
		larger += fmax(x.at[i], y.at[i]);
	}
	return ratio(gaps, larger);
}

static double burst_distance(const struct histogram *a, const struct histogram *b)
{
	double gaps = 0;

	for (int step = 1; step < QUANTILE_STEPS; step++) {
		double share = (double)step / QUANTILE_STEPS;

		gaps += relative_gap(histogram_quantile(a, share), histogram_quantile(b, share));
		gaps += relative_gap(histogram_quantile_by_sum(a, share),
				     histogram_quantile_by_sum(b, share));
	}
	return gaps / (2 * (QUANTILE_STEPS - 1));
}

static double runnable_distance(const share_vec *a, const share_vec *b)
{
	double gaps = 0;

	for (size_t level = 0; level < MAX(a->len, b->len); level++)
		gaps += fabs((level < a->len ? a->at[level] : 0) -
			     (level < b->len ? b->at[level] : 0));
	return gaps / 2;
}

struct distance profile_distance(const struct profile *a, const struct profile *b)
{
	struct distance distance = { 0 };
	double *by = distance.by_measure;

	by[MEASURE_CPU] = cpu_distance(a, b);
	by[MEASURE_WAKES] = relative_gap(ratio(a->bursts.count, span_length(a->span)),
					 ratio(b->bursts.count, span_length(b->span)));
	by[MEASURE_PEERS] = fabs(ratio(a->peer_wakeups, a->bursts.count) -
				 ratio(b->peer_wakeups, b->bursts.count));
	by[MEASURE_BURSTS] = burst_distance(&a->bursts, &b->bursts);
	by[MEASURE_RUNNABLE] = runnable_distance(&a->runnable_shares, &b->runnable_shares);
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		distance.mean += by[measure] / MEASURE_COUNT;
	return distance;
}

const char *measure_name(enum measure measure)
{
	return (const char *const[]){ "cpu", "wakes", "peers", "bursts", "runnable" }[measure];
}
