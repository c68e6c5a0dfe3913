// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/verdict.h"

#include <math.h>

#include "core/statistics.h"

/* For all of a result's intervals together. Leaving out wild rounds takes up the rest of 5%. */
#define FALSE_ALARMS 0.04
#define POWER_DEVIATIONS 0.84 /* the normal quantile of 80% */
/* Counts and whole microseconds can repeat exactly, which does not make them exact. */
#define LEAST_DEVIATION 0.001
#define WILD_DEVIATIONS 8 /* of the rounds that are nearest their median */
/* Two machines whose other loads differ by this share of the CPUs say nothing of their kernels. */
#define FOREIGN_SHARE_GAP 0.15

enum {
	ROUNDS_PER_WILD = 5, /* more wild ones are how the setting behaves */
	LEAST_ROUNDS_WITH_WILD = 4
};

/* One score of one setting's rounds, as logarithms, the nearest to their median first. */
struct series {
	double *logs;
	size_t count, tame;
};

/* What all settings' rounds say of one score. */
struct estimates {
	struct sample *samples;			/* by setting */
	double pooled_variance, pooled_degrees; /* 0 unless the settings vary alike */
	double pooled_critical;
};

/* `index` is an enum percentile, or LATENCY_COUNT for the throughput. */
static double *score_at(struct score *score, int index)
{
	return index == LATENCY_COUNT ? &score->throughput : &score->latency_ns[index];
}

static int by_distance(const void *left, const void *right, void *median)
{
	return COMPARE(fabs(*(const double *)left - *(double *)median),
		       fabs(*(const double *)right - *(double *)median));
}

static struct series series_of(const struct setting_result *setting, int index)
{
	struct series series = { NEW(double, setting->rounds.len), setting->rounds.len,
				 setting->rounds.len };
	double median;

	for (size_t i = 0; i < series.count; i++)
		series.logs[i] = log(MAX(*score_at(&setting->rounds.at[i], index), LEAST_SCORE));
	median = statistics_of(series.logs, series.count).median;
	qsort_r(series.logs, series.count, sizeof(double), by_distance, &median);
	if (series.count >= LEAST_ROUNDS_WITH_WILD)
		series.tame -= MAX(series.count / ROUNDS_PER_WILD, 1);
	return series;
}

static struct sample floored_sample(const double *logs, size_t count)
{
	struct sample sample = sample_of(logs, count);

	sample.variance = MAX(sample.variance, LEAST_DEVIATION * LEAST_DEVIATION);
	return sample;
}

/* A few rounds may happen to lie close together, so the other settings' spread counts too. */
static void leave_out_wild_rounds(const struct result *result, int index, struct sample *samples)
{
	size_t count = result->settings.len, spreads = 0;
	AUTO_FREE struct series *all = NEW(struct series, count);
	AUTO_FREE double *variances = NEW(double, count);
	double usual;

	for (size_t i = 0; i < count; i++) {
		all[i] = series_of(&result->settings.at[i], index);
		samples[i] = floored_sample(all[i].logs, all[i].tame);
		if (all[i].tame > 1)
			variances[spreads++] = samples[i].variance;
	}
	usual = statistics_of(variances, spreads).median;
	for (size_t i = 0; i < count; i++) {
		double reach = WILD_DEVIATIONS * sqrt(MAX(samples[i].variance, usual));

		while (all[i].tame < all[i].count &&
		       fabs(all[i].logs[all[i].tame] - samples[i].mean) <= reach)
			all[i].tame++;
		samples[i] = floored_sample(all[i].logs, all[i].tame);
		free(all[i].logs);
	}
}

static struct change find_change(const struct result *result, const struct estimates *estimates,
				 enum metric metric, size_t from, size_t to, double confidence)
{
	const struct setting_result *sides[2] = { &result->settings.at[from],
						  &result->settings.at[to] };
	struct sample a = estimates->samples[from], b = estimates->samples[to];
	struct change change = { a.count && b.count ? exp(b.mean - a.mean) : 0,
				 .has_interval = a.count > 1 && b.count > 1 };
	double margin, variance = estimates->pooled_degrees ? 2 * estimates->pooled_variance
							    : a.variance + b.variance;

	if (!change.has_interval)
		return change;
	margin = estimates->pooled_degrees
			 ? estimates->pooled_critical * sqrt(estimates->pooled_variance *
							     (1.0 / a.count + 1.0 / b.count))
			 : welch_margin(a, b, confidence);
	change.low = change.ratio / exp(margin);
	change.high = change.ratio * exp(margin);
	if (sides[0]->is_overloaded || sides[1]->is_overloaded ||
	    fabs(sides[0]->total.foreign_share - sides[1]->total.foreign_share) >
		    FOREIGN_SHARE_GAP) {
		change.is_confounded = true;
	} else if (change.low > 1 || change.high < 1) {
		change.verdict = (change.ratio > 1) == (metric == METRIC_THROUGHPUT)
					 ? VERDICT_BETTER
					 : VERDICT_WORSE;
	} else if (change.low >= 1 - result_margin(result) &&
		   change.high <= 1 + result_margin(result)) {
		change.verdict = VERDICT_SAME;
	} else {
		change.rounds_needed = rounds_for_power(fabs(b.mean - a.mean), variance, confidence,
							POWER_DEVIATIONS);
		change.rounds_needed =
			change.rounds_needed > MOST_ROUNDS
				? 0
				: MAX(change.rounds_needed, MIN(a.count, b.count) + 1);
	}
	return change;
}

static void find_changes(struct result *result, enum metric metric, struct estimates *estimates)
{
	size_t comparisons = 0;
	double confidence;

	vec_each(setting, &result->settings)
		comparisons += setting->baseline != NONE;
	/* Bonferroni. */
	confidence = 1 - FALSE_ALARMS / MAX(comparisons, 1) /
				 (result->has_metric[METRIC_THROUGHPUT] +
				  result->has_metric[METRIC_P99]);
	pool_variances(estimates->samples, result->settings.len, &estimates->pooled_variance,
		       &estimates->pooled_degrees);
	if (estimates->pooled_degrees)
		estimates->pooled_critical =
			student_t_critical(confidence, estimates->pooled_degrees);
	vec_each(setting, &result->settings) {
		size_t own = setting - result->settings.at;

		setting->wild_rounds[metric] = setting->rounds.len - estimates->samples[own].count;
		setting->against_first[metric] =
			own ? find_change(result, estimates, metric, 0, own, confidence)
			    : (struct change){ 0 };
		setting->against_baseline[metric] =
			setting->baseline == NONE ? (struct change){ 0 }
			: !setting->baseline	  ? setting->against_first[metric]
						  : find_change(result, estimates, metric,
								setting->baseline, own, confidence);
	}
}

static struct score sum_rounds(const struct setting_result *setting)
{
	struct score total = { 0 };
	double count = (double)setting->rounds.len;

	vec_each(round, &setting->rounds) {
		total.latency_ns[LATENCY_MAX] =
			MAX(total.latency_ns[LATENCY_MAX], round->latency_ns[LATENCY_MAX]);
		total.units += round->units;
		total.unfinished += round->unfinished;
		total.lost += round->lost;
		total.missed_deadlines += round->missed_deadlines;
		total.load += round->load / count;
		total.throttled_share += round->throttled_share / count;
		total.neighbour_cpus += round->neighbour_cpus / count;
		total.foreign_share += round->foreign_share / count;
	}
	return total;
}

/* Geometric means, so that the ratio of two totals is their change. */
void result_summarise(struct result *result)
{
	AUTO_FREE struct sample *samples = NEW(struct sample, result->settings.len);

	vec_each(setting, &result->settings)
		setting->total = sum_rounds(setting);
	for (int index = 0; index <= LATENCY_COUNT; index++) {
		enum metric metric = index == LATENCY_COUNT ? METRIC_THROUGHPUT : METRIC_P99;

		if (index == LATENCY_MAX || !result->has_metric[metric] ||
		    (result->is_program && metric && index != LATENCY_P99))
			continue;
		leave_out_wild_rounds(result, index, samples);
		vec_each(setting, &result->settings)
			*score_at(&setting->total, index) =
				setting->rounds.len
					? exp(samples[setting - result->settings.at].mean)
					: 0;
		if (index == LATENCY_COUNT || index == LATENCY_P99)
			find_changes(result, metric, &(struct estimates){ samples });
	}
}

struct change result_agreement(const struct result *result, const struct setting_result *replayed)
{
	enum metric metric = !result->has_metric[METRIC_THROUGHPUT];
	const struct change *own = &replayed->against_baseline[metric];
	const struct change *real =
		&result->settings.at[replayed->counterpart - 1].against_baseline[metric];
	struct change gap = { ratio(own->ratio, real->ratio),
			      .has_interval = own->has_interval && real->has_interval };
	double margin, tolerance = log1p(result->margin ?: AGREEMENT_MARGIN);

	if (!gap.has_interval)
		return gap;
	margin = hypot(log(own->high / own->ratio), log(real->high / real->ratio));
	gap.low = gap.ratio / exp(margin);
	gap.high = gap.ratio * exp(margin);
	if ((change_differs(own) && change_differs(real) && own->verdict != real->verdict) ||
	    fabs(log(gap.ratio)) > MAX(tolerance, margin))
		gap.verdict = VERDICT_WORSE;
	else if (fabs(log(gap.ratio)) <= tolerance && margin <= 2 * tolerance)
		gap.verdict = VERDICT_SAME;
	return gap;
}

static double loss_percent(const struct change *change, enum metric metric, bool at_worst)
{
	return 100 * (metric == METRIC_THROUGHPUT ? 1 - (at_worst ? change->low : change->high)
						  : (at_worst ? change->high : change->low) - 1);
}

static struct error *judge_setting(const struct result *result,
				   const struct setting_result *setting, double percent,
				   bool surely)
{
	if (!surely && (setting->is_unpaired || setting->is_overloaded || !setting->rounds.len))
		return error_new("'%s' has %s", setting->name,
				 setting->is_unpaired ? "nothing to be compared with" : "failed");
	if (result->is_proof && setting->counterpart) {
		enum verdict verdict = result_agreement(result, setting).verdict;

		return verdict == (surely ? VERDICT_WORSE : VERDICT_INCONCLUSIVE)
			       ? error_new("'%s' %s answer as the program does", setting->name,
					   surely ? "does not" : "may not")
			       : NULL;
	}
	each_metric(metric, result) {
		const struct change *change = &setting->against_baseline[metric];
		bool is_known = change->has_interval && !change->is_confounded;
		double loss = loss_percent(change, metric, !surely);

		if (result->is_proof || setting->baseline == NONE ||
		    (is_known ? loss <= percent : surely))
			continue;
		if (!is_known)
			return error_new(
				"'%s' has too few rounds, or met another load on the machine",
				setting->name);
		return error_new(metric == METRIC_THROUGHPUT
					 ? "'%s' loses %s %.1f%% of the throughput"
					 : "'%s' raises p99 by %s %.1f%%",
				 setting->name, surely ? "at least" : "up to", loss);
	}
	return NULL;
}

struct error *result_find_regression(const struct result *result, double percent, bool *is_sure)
{
	for (int surely = 1; surely >= 0; surely--) {
		*is_sure = surely;
		vec_each(setting, &result->settings)
			TRY(judge_setting(result, setting, percent, surely));
	}
	return NULL;
}
