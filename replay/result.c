// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/result.h"

#include "core/text.h"

void setting_result_deinit(struct setting_result *setting)
{
	free(setting->name);
	free(setting->kernel);
	free(setting->scheduler);
	free(setting->series);
	free(setting->failure);
	vec_free(&setting->rounds);
	vec_free(&setting->groups);
	*setting = (struct setting_result){ 0 };
}

void result_deinit(struct result *result)
{
	vec_each(setting, &result->settings)
		setting_result_deinit(setting);
	vec_free(&result->settings);
	free(result->file);
	free(result->unit);
	free(result->checksum);
}

struct group_usage *usage_find(usage_vec *groups, const char *name)
{
	struct group_usage added = { 0 };

	text_printable(added.name, sizeof(added.name), name);
	vec_each(group, groups) {
		if (strcmp(group->name, added.name) == 0)
			return group;
	}
	return vec_push(groups, added);
}

void setting_result_add(struct setting_result *setting, const struct score *score,
			const usage_vec *usage)
{
	double weight = 1.0 / (setting->usage_rounds + 1);

	vec_push(&setting->rounds, *score);
	if (!usage->len)
		return;
	setting->usage_rounds++;
	vec_each(group, &setting->groups) {
		for (enum usage_kind kind = 0; kind < USAGE_COUNT; kind++)
			group->amounts[kind] *= 1 - weight;
	}
	vec_each(group, usage) {
		double *means = usage_find(&setting->groups, group->name)->amounts;

		for (enum usage_kind kind = 0; kind < USAGE_COUNT; kind++)
			means[kind] += weight * group->amounts[kind] / (score->throughput ?: 1);
	}
}

void setting_result_fail(struct setting_result *setting, const char *message, bool is_overloaded)
{
	char *out = setting->failure = must_strdup(message);

	for (const char *in = message; *in; *out++ = *in++) {
		if (*in == '/' && (in == message || strchr(" '\"=(<>", in[-1])))
			in = (const char *)memrchr(in, '/', strcspn(in, " '\"")) + 1;
		if (!*in)
			break;
	}
	*out = '\0';
	setting->is_overloaded = is_overloaded;
}

bool result_has_scores(const struct result *result)
{
	vec_each(setting, &result->settings) {
		if (setting->rounds.len)
			return true;
	}
	return false;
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

static struct error *expect_same_work(const struct result *first, const struct result *second,
				      const char *const labels[2])
{
	if (strcmp(first->unit, second->unit) != 0)
		return error_new("%s counts %s and %s counts %s; play one file for both", labels[0],
				 first->unit, labels[1], second->unit);
	if (strcmp(first->checksum, second->checksum) != 0 ||
	    first->max_p99_ns != second->max_p99_ns)
		return error_new(
			"%s and %s played different %s, so their work differs; play one for both",
			labels[0], labels[1],
			first->max_p99_ns != second->max_p99_ns ? "searches for a load"
			: first->is_program			? "commands"
								: "files");
	if (first->calibration != second->calibration)
		return error_coded(
			ERROR_CALIBRATIONS_DIFFER,
			"%s and %s did different work, with a calibration of %g and of %g ns a loop",
			labels[0], labels[1], first->calibration, second->calibration);
	return NULL;
}

static void pair_setting(struct setting_result *setting, const struct result *other, bool alone,
			 const char *label, const struct notifier *notifier)
{
	setting->baseline = alone ? 0 : find_namesake(other, setting->name);
	setting->is_unpaired = setting->baseline == NONE;
	if (setting->is_unpaired)
		notify(notifier, NOTICE_WARNING,
		       "only %s has the setting '%s', so it is not compared", label, setting->name);
}

/* Both sides' changes are against the program's first setting that the replay has too. */
static struct error *pair_with_program(struct result *program, struct result *replay)
{
	uint32_t reference = 0, pairs = 0;

	while (program->settings.at[reference].is_unpaired)
		reference++;
	vec_each(setting, &replay->settings) {
		pairs += !setting->is_unpaired;
		setting->counterpart = setting->is_unpaired || setting->baseline == reference
					       ? 0
					       : setting->baseline + 1;
		setting->baseline =
			setting->counterpart
				? program->settings.len + program->settings.at[reference].baseline
				: NONE;
	}
	vec_each(setting, &program->settings)
		setting->baseline =
			setting->is_unpaired || setting == &program->settings.at[reference]
				? NONE
				: reference;
	program->is_proof = true;
	return pairs > 1
		       ? NULL
		       : error_new(
				 "a replay is compared with its program by their changes, which takes two settings that both have");
}

struct error *result_merge(struct result *first, struct result *second, const char *const labels[2],
			   const struct notifier *notifier)
{
	bool alone = first->settings.len == 1 && second->settings.len == 1, paired = false;
	bool is_proof = first->is_program != second->is_program;
	const char *const swapped[] = { labels[1], labels[0] };

	if (is_proof && second->is_program) {
		SWAP(*first, *second);
		labels = swapped;
	}
	if (!is_proof)
		TRY(expect_same_work(first, second, labels));
	vec_each(setting, &second->settings)
		paired |= alone || find_namesake(first, setting->name) != NONE;
	if (!paired)
		return error_new("%s and %s have no setting of the same name", labels[0],
				 labels[1]);
	vec_each(setting, &first->settings) {
		pair_setting(setting, second, alone, labels[0], notifier);
		setting->baseline = is_proof ? setting->baseline : NONE;
	}
	vec_each(setting, &second->settings)
		pair_setting(setting, first, alone, labels[1], notifier);
	if (is_proof)
		TRY(pair_with_program(first, second));
	else if (first->duration_ns != second->duration_ns ||
		 first->warm_up_ns != second->warm_up_ns)
		notify(notifier, NOTICE_NOTE, "the two results scored different spans");
	each_metric(metric, first) {
		if (!second->has_metric[metric] &&
		    (metric == METRIC_THROUGHPUT || !first->has_metric[METRIC_THROUGHPUT]))
			return error_new("%s has no %s, which is what %s has", labels[1],
					 metric ? "latency" : "throughput", labels[0]);
	}
	first->has_metric[METRIC_P99] &= second->has_metric[METRIC_P99];
	first->periodic &= second->periodic;
	for (size_t i = 0, own = first->settings.len; i < own + second->settings.len; i++) {
		struct setting_result *setting =
			i < own ? &first->settings.at[i]
				: vec_push(&first->settings, second->settings.at[i - own]);
		const char *label = !is_proof ? labels[i >= own] : i < own ? "program" : "replay";

		add_label(&setting->name, label, alone);
		add_label(&setting->series, label, alone);
	}
	vec_free(&second->settings);
	return NULL;
}
