// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/result.h"

#include <math.h>

#include "core/statistics.h"

#define CONFIDENCE 0.95
/* Counts and whole microseconds can repeat exactly, which does not make them exact. */
#define LEAST_DEVIATION 0.001

static double metric_of(const struct score *score, enum metric metric)
{
	return metric == METRIC_P99 ? (double)score->latency_ns[LATENCY_P99] : score->throughput;
}

static struct sample log_sample(const struct setting_result *setting, enum metric metric)
{
	AUTO_FREE double *logs = NEW(double, setting->rounds.len);
	struct sample sample;

	for (size_t i = 0; i < setting->rounds.len; i++)
		logs[i] = log(metric_of(&setting->rounds.at[i], metric));
	sample = sample_of(logs, setting->rounds.len);
	sample.variance = MAX(sample.variance, LEAST_DEVIATION * LEAST_DEVIATION);
	return sample;
}

static uint32_t rounds_needed(struct sample a, struct sample b, double confidence)
{
	uint32_t too_few = MIN(MIN(a.count, b.count), MOST_ROUNDS), enough = MOST_ROUNDS + 1;

	while (enough - too_few > 1) {
		a.count = b.count = (too_few + enough) / 2;
		if (welch_margin(a, b, confidence) < fabs(b.mean - a.mean))
			enough = a.count;
		else
			too_few = a.count;
	}
	return enough > MOST_ROUNDS ? 0 : enough;
}

static void find_changes(const struct result *result, const struct setting_result *reference,
			 const struct setting_result *setting, struct change *changes)
{
	/* Bonferroni: the intervals of throughput and p99 hold together at CONFIDENCE. */
	double confidence = 1 - (1 - CONFIDENCE) / result_metrics(result);

	for (enum metric metric = 0; metric < result_metrics(result); metric++) {
		struct sample a = log_sample(reference, metric), b = log_sample(setting, metric);
		struct change *change = &changes[metric];
		double margin;

		*change = (struct change){ .ratio = exp(b.mean - a.mean),
					   .has_interval = a.count > 1 && b.count > 1 };
		if (!change->has_interval)
			continue;
		margin = welch_margin(a, b, confidence);
		change->low = change->ratio / exp(margin);
		change->high = change->ratio * exp(margin);
		change->differs = change->low > 1 || change->high < 1;
		change->rounds_needed = change->differs ? 0 : rounds_needed(a, b, confidence);
	}
}

/* Geometric means, so that the ratio of two totals is their change. */
static struct score total_of(const struct setting_result *setting)
{
	struct score total = { .throughput = exp(log_sample(setting, METRIC_THROUGHPUT).mean) };
	double log_ns[LATENCY_MAX] = { 0 };

	vec_each(round, &setting->rounds) {
		for (int i = 0; i < LATENCY_MAX; i++)
			log_ns[i] += log(MAX(round->latency_ns[i], 1)) / setting->rounds.len;
		total.latency_ns[LATENCY_MAX] =
			MAX(total.latency_ns[LATENCY_MAX], round->latency_ns[LATENCY_MAX]);
		total.units += round->units;
		total.unfinished += round->unfinished;
		total.lost += round->lost;
		total.missed_deadlines += round->missed_deadlines;
	}
	for (int i = 0; i < LATENCY_MAX; i++)
		total.latency_ns[i] = llround(exp(log_ns[i]));
	return total;
}

static uint32_t find_at_load(const struct result *result, const char *series, double load)
{
	for (uint32_t i = 0; i < result->settings.len; i++) {
		const struct setting_result *setting = &result->settings.at[i];

		if (setting->load == load && strcmp(setting->series, series) == 0)
			return i;
	}
	return NONE;
}

void result_choose_baselines(struct result *result)
{
	const char *reference = result->settings.at->series;
	bool one_series = strcmp(vec_last(&result->settings)->series, reference) == 0;

	vec_each(setting, &result->settings) {
		uint32_t partner = find_at_load(result, reference, setting->load);

		if (strcmp(setting->series, reference) != 0)
			setting->baseline = partner == NONE ? 0 : partner;
		else
			setting->baseline = one_series && partner ? 0 : NONE;
	}
}

void result_summarise(struct result *result)
{
	vec_each(setting, &result->settings) {
		setting->total = total_of(setting);
		memset(setting->against_baseline, 0, sizeof(setting->against_baseline));
		find_changes(result, result->settings.at, setting, setting->against_first);
		if (setting->baseline != NONE)
			find_changes(result, &result->settings.at[setting->baseline], setting,
				     setting->against_baseline);
	}
}

struct error *result_find_regression(const struct result *result, double percent)
{
	vec_each(setting, &result->settings) {
		const struct change *throughput = &setting->against_baseline[METRIC_THROUGHPUT];
		const struct change *p99 = &setting->against_baseline[METRIC_P99];

		if (throughput->has_interval && 100 * (1 - throughput->high) > percent)
			return error_new("'%s' loses at least %.1f%% of the throughput",
					 setting->name, 100 * (1 - throughput->high));
		if (p99->has_interval && 100 * (p99->low - 1) > percent)
			return error_new("'%s' raises p99 by at least %.1f%%", setting->name,
					 100 * (p99->low - 1));
	}
	return NULL;
}

static uint32_t find_namesake(const struct result *result, const char *name)
{
	for (uint32_t i = 0; i < result->settings.len; i++) {
		if (strcmp(result->settings.at[i].name, name) == 0)
			return i;
	}
	return NONE;
}

static void add_label(char **name, const char *label, bool alone)
{
	char *labelled = alone ? must_strdup(label) : must_printf("%s: %s", label, *name);

	free(*name);
	*name = labelled;
}

static void warn_of_differences(const struct result *first, const struct result *second,
				const struct notifier *notifier)
{
	if (strcmp(first->checksum, second->checksum) != 0)
		notify(notifier, NOTICE_WARNING, "the two results played different files");
	else if (first->ns_per_loop != second->ns_per_loop)
		notify_coded(notifier, NOTICE_WARNING, ERROR_CALIBRATIONS_DIFFER,
			     "the two did different work, calibrated at %d and %d ns a loop",
			     first->ns_per_loop, second->ns_per_loop);
	if (first->duration_ns != second->duration_ns || first->warm_up_ns != second->warm_up_ns)
		notify(notifier, NOTICE_WARNING, "the two results scored different spans");
}

struct error *result_merge(struct result *first, struct result *second, const char *const labels[2],
			   const struct notifier *notifier)
{
	bool alone = first->settings.len == 1 && second->settings.len == 1, paired = false;

	if (strcmp(first->unit, second->unit) != 0)
		return error_new("%s counts %s and %s counts %s; play one file for both", labels[0],
				 first->unit, labels[1], second->unit);
	vec_each(setting, &second->settings) {
		setting->baseline = alone ? 0 : find_namesake(first, setting->name);
		paired |= setting->baseline != NONE;
	}
	if (!paired)
		return error_new("%s and %s have no setting of the same name", labels[0],
				 labels[1]);
	warn_of_differences(first, second, notifier);
	first->has_latency &= second->has_latency;
	first->periodic &= second->periodic;
	vec_each(setting, &first->settings) {
		setting->baseline = NONE;
		add_label(&setting->name, labels[0], alone);
		add_label(&setting->series, labels[0], alone);
	}
	vec_each(setting, &second->settings) {
		add_label(&setting->name, labels[1], alone);
		add_label(&setting->series, labels[1], alone);
		vec_push(&first->settings, *setting);
	}
	vec_free(&second->settings);
	result_summarise(first);
	return NULL;
}

void result_deinit(struct result *result)
{
	vec_each(setting, &result->settings) {
		free(setting->name);
		free(setting->kernel);
		free(setting->scheduler);
		free(setting->series);
		vec_free(&setting->rounds);
	}
	vec_free(&result->settings);
	free(result->file);
	free(result->unit);
	free(result->checksum);
}
