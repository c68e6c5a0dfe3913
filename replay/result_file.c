// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/result_file.h"

#include <math.h>

#include "core/text.h"
#include "replay/json_file.h"
#include "replay/verdict.h"

#define MOST_COUNT INT64_C(1000000000000000)

static const char *const latency_keys[LATENCY_COUNT] = { "p50", "p99", "p999", "max" };
static const char *const metric_keys[METRIC_COUNT] = { "throughput", "p99" };

static const char *const usage_keys[USAGE_COUNT] = { "run_ns", "runqueue_ns", "lock_ns",
						     "blocks", "preemptions", "migrations" };

static void add_real_if(json_object *object, const char *key, bool known, double value)
{
	if (known)
		json_add_real(object, key, value);
	else
		json_add(object, key, NULL);
}

/* A file's times are whole nanoseconds, and a program's score may be any number. */
static void add_amount(json_object *object, const char *key, double value, bool is_whole)
{
	if (value && (is_whole || value == round(value)))
		json_add_int(object, key, llround(value));
	else
		add_real_if(object, key, value, value);
}

static void add_score(json_object *object, const struct result *result, const struct score *score)
{
	json_object *latency = result->has_metric[METRIC_P99] && score->latency_ns[LATENCY_P99]
				       ? json_object_new_object()
				       : NULL;

	add_real_if(object, "throughput", score->throughput, score->throughput);
	json_add(object, "latency_ns", latency);
	for (int i = 0; latency && i < LATENCY_COUNT; i++)
		add_amount(latency, latency_keys[i], score->latency_ns[i], !result->is_program);
	json_add_int(object, "units", score->units);
	if (result->open_loop) {
		json_add_int(object, "unfinished", score->unfinished);
		json_add_int(object, "lost", score->lost);
		json_add_real(object, "lost_share", score_lost_share(score));
	}
	if (result->periodic) {
		json_add_int(object, "missed_deadlines", score->missed_deadlines);
		json_add_real(object, "missed_share", score_missed_share(score));
	}
	if (result->max_p99_ns)
		json_add_real(object, "load", score->load);
	if (score->throttled_share)
		json_add_real(object, "throttled_share", score->throttled_share);
	if (score->neighbour_cpus)
		json_add_real(object, "neighbour_cpus", score->neighbour_cpus);
	json_add_real(object, "foreign_share", score->foreign_share);
}

static void add_interval(json_object *entry, const struct change *change)
{
	json_add_real(entry, "ratio", change->ratio);
	add_real_if(entry, "low", change->has_interval, change->low);
	add_real_if(entry, "high", change->has_interval, change->high);
}

static json_object *changes_json(const struct result *result, const struct change *changes)
{
	static const char *const verdicts[] = { "inconclusive", "same", "better", "worse" };
	json_object *object = json_object_new_object();

	json_add(object, metric_keys[METRIC_THROUGHPUT], NULL);
	json_add(object, metric_keys[METRIC_P99], NULL);
	each_metric(metric, result) {
		const struct change *change = &changes[metric];
		json_object *entry =
			change->ratio ? json_add_object(object, metric_keys[metric]) : NULL;

		if (!entry)
			continue;
		add_interval(entry, change);
		json_add_text(entry, "verdict", verdicts[change->verdict]);
		json_add_bool(entry, "differs", change_differs(change));
		add_amount(entry, "rounds_needed", change->rounds_needed, true);
	}
	return object;
}

static void add_groups(json_object *list, const usage_vec *groups)
{
	vec_each(group, groups) {
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "name", group->name);
		for (enum usage_kind kind = 0; kind < USAGE_COUNT; kind++) {
			if (kind <= USAGE_LOCKS && !isnan(group->amounts[kind]))
				json_add_int(object, usage_keys[kind],
					     llround(group->amounts[kind]));
			else
				add_real_if(object, usage_keys[kind], !isnan(group->amounts[kind]),
					    group->amounts[kind]);
		}
	}
}

static void add_agreement(json_object *object, const struct change *gap)
{
	add_interval(object, gap);
	json_add_text(object, "verdict",
		      gap->verdict == VERDICT_SAME ? "agrees"
		      : gap->verdict		   ? "differs"
						   : "inconclusive");
}

static void add_setting(json_object *object, const struct result *result,
			const struct setting_result *setting)
{
	json_object *rounds;

	json_add_text(object, "name", setting->name);
	json_add_text(object, "kernel", setting->kernel ?: "unknown");
	json_add_text(object, "scheduler", setting->scheduler ?: "unknown");
	json_add_int(object, "cpus", setting->cpus);
	if (setting->load) {
		json_add_real(object, "load", setting->load);
		json_add_text(object, "series", setting->series);
	}
	if (setting->failure) {
		json_add_text(object, "failure", setting->failure);
		json_add_bool(object, "overloaded", setting->is_overloaded);
	}
	add_score(object, result, &setting->total);
	if (result->is_proof)
		json_add(object, "change",
			 setting->baseline == NONE
				 ? NULL
				 : changes_json(result, setting->against_baseline));
	else
		json_add(object, "change",
			 setting == result->settings.at
				 ? NULL
				 : changes_json(result, setting->against_first));
	if (setting->baseline && setting->baseline != NONE)
		json_add(object, "paired_change", changes_json(result, setting->against_baseline));
	if (setting->counterpart) {
		struct change gap = result_agreement(result, setting);

		add_agreement(json_add_object(object, "agreement"), &gap);
	}
	add_groups(json_add_array(object, "groups"), &setting->groups);
	rounds = json_add_array(object, "rounds");
	vec_each(round, &setting->rounds)
		add_score(json_add_object(rounds, NULL), result, round);
}

json_object *result_file_json(const struct result *result)
{
	json_object *root = json_object_new_object(), *settings;
	const struct setting_result *first = result->settings.at;

	json_add_text(root, "unit", result->unit);
	add_score(root, result, &first->total);
	json_add_text(root, "loop", result->open_loop ? "open" : "closed");
	add_real_if(root, "traced_per_s", result->traced_per_s, result->traced_per_s);
	json_add_text(root, "file", result->file);
	json_add_bool(root, "program", result->is_program);
	json_add_text(root, "checksum", result->checksum);
	json_add_text(root, "kernel", first->kernel ?: "unknown");
	json_add_text(root, "scheduler", first->scheduler ?: "unknown");
	add_amount(root, "calibration", result->calibration, false);
	json_add_int(root, "duration_ns", result->duration_ns);
	json_add_int(root, "warm_up_ns", result->warm_up_ns);
	if (result->max_p99_ns)
		add_amount(root, "max_p99_ns", result->max_p99_ns, true);
	json_add_real(root, "margin", result_margin(result));
	settings = json_add_array(root, "settings");
	vec_each(setting, &result->settings)
		add_setting(json_add_object(settings, NULL), result, setting);
	return root;
}

void result_file_write(FILE *out, const struct result *result)
{
	CLEANUP(json_release) json_object *root = result_file_json(result);

	json_print_by_rows(out, root);
}

static char *copy_text(json_object *object, const char *key, const char *otherwise)
{
	return must_strdup(json_object_get_string(json_member(object, key, json_type_string))
				   ?: otherwise);
}

/* 0 unless it is a number within reason. */
static double read_amount(json_object *object, const char *key)
{
	double amount = json_object_get_double(json_member(object, key, json_type_double)
						       ?: json_member(object, key, json_type_int));

	return amount >= LEAST_SCORE && amount <= MOST_COUNT ? amount : 0;
}

/* Returns the key of a value that is missing or wrong, or NULL. */
static const char *read_score(struct score *score, json_object *object, const struct result *result)
{
	json_object *latency = json_member(object, "latency_ns", json_type_object);

	*score = (struct score){
		.throughput = read_amount(object, "throughput"),
		.units = (int64_t)read_amount(object, "units"),
		.unfinished = (int64_t)read_amount(object, "unfinished"),
		.lost = (int64_t)read_amount(object, "lost"),
		.missed_deadlines = (int64_t)read_amount(object, "missed_deadlines"),
		.load = read_amount(object, "load"),
		.throttled_share = read_amount(object, "throttled_share"),
		.neighbour_cpus = read_amount(object, "neighbour_cpus"),
		.foreign_share = read_amount(object, "foreign_share"),
	};
	for (int i = 0; result->has_metric[METRIC_P99] && i < LATENCY_COUNT; i++) {
		score->latency_ns[i] = read_amount(latency, latency_keys[i]);
		if (!score->latency_ns[i] && (i == LATENCY_P99 || !result->is_program))
			return latency_keys[i];
	}
	return score->throughput || !result->has_metric[METRIC_THROUGHPUT] ? NULL : "throughput";
}

static void read_groups(usage_vec *groups, json_object *list)
{
	for (size_t i = 0; list && i < json_object_array_length(list); i++) {
		json_object *object = json_object_array_get_idx(list, i);
		AUTO_FREE char *name = copy_text(object, "name", "");
		struct group_usage *group = vec_push(groups, { 0 });

		text_printable(group->name, sizeof(group->name), name);
		for (enum usage_kind kind = 0; kind < USAGE_COUNT; kind++)
			group->amounts[kind] = json_object_object_get(object, usage_keys[kind])
						       ? read_amount(object, usage_keys[kind])
						       : NAN;
	}
}

static struct error *read_setting(struct result *result, json_object *object, const char *name)
{
	json_object *rounds = json_member(object, "rounds", json_type_array);
	size_t count = rounds ? json_object_array_length(rounds) : 0;
	struct setting_result *setting =
		vec_push(&result->settings,
			 (struct setting_result){
				 .name = copy_text(object, "name", ""),
				 .kernel = copy_text(object, "kernel", "unknown"),
				 .scheduler = copy_text(object, "scheduler", "unknown"),
				 .load = result->max_p99_ns ? 0 : read_amount(object, "load"),
				 .cpus = (uint32_t)MIN(read_amount(object, "cpus"), UINT16_MAX),
				 .baseline = result->settings.len ? 0 : NONE });

	setting->series = copy_text(object, "series", setting->name);
	if (json_member(object, "failure", json_type_string))
		setting->failure = copy_text(object, "failure", "");
	setting->is_overloaded =
		json_object_get_boolean(json_object_object_get(object, "overloaded"));
	read_groups(&setting->groups, json_member(object, "groups", json_type_array));
	if ((!count && !setting->failure) || count > MOST_ROUNDS)
		return error_new("%s: the setting '%s' must have 1 to %d \"rounds\"", name,
				 setting->name, MOST_ROUNDS);
	vec_extend(&setting->rounds, count);
	for (size_t i = 0; i < count; i++) {
		const char *fault = read_score(&setting->rounds.at[i],
					       json_object_array_get_idx(rounds, i), result);

		if (fault)
			return error_new(
				"%s: round %zu of '%s' needs a \"%s\" above zero, as a number without quotes",
				name, i + 1, setting->name, fault);
	}
	return NULL;
}

struct error *result_file_parse(struct result *result, json_object *root, const char *name)
{
	json_object *settings = json_member(root, "settings", json_type_array);
	AUTO_FREE char *loop = copy_text(root, "loop", ""),
		       *file = copy_text(root, "file", "unknown");
	bool is_program = json_object_get_boolean(json_object_object_get(root, "program"));
	bool has_latency = json_member(root, "latency_ns", json_type_object);

	/* The first setting may have failed. */
	for (size_t i = 0; settings && i < json_object_array_length(settings); i++)
		has_latency |= !!json_member(json_object_array_get_idx(settings, i), "latency_ns",
					     json_type_object);
	*result = (struct result){
		.file = must_strdup(basename(file)),
		.is_program = is_program,
		.max_p99_ns = read_amount(root, "max_p99_ns"),
		.unit = copy_text(root, "unit", "units"),
		.checksum = copy_text(root, "checksum", ""),
		.open_loop = strcmp(loop, "open") == 0,
		.has_metric = { !is_program || !has_latency, has_latency },
		.periodic = json_object_object_get(root, "missed_deadlines"),
		.traced_per_s = read_amount(root, "traced_per_s"),
		.duration_ns = (int64_t)read_amount(root, "duration_ns"),
		.warm_up_ns = (int64_t)read_amount(root, "warm_up_ns"),
		.calibration = read_amount(root, "calibration"),
	};
	if (!settings || !json_object_array_length(settings))
		return error_coded(ERROR_NOT_A_RESULT, "%s has no \"settings\", so it is no result",
				   name);
	for (size_t i = 0; i < json_object_array_length(settings); i++)
		TRY(read_setting(result, json_object_array_get_idx(settings, i), name));
	result_summarise(result);
	return NULL;
}

struct error *result_file_read(struct result *result, const char *path)
{
	CLEANUP(json_release) json_object *root = NULL;
	struct error *error = json_file_read(path, &root);

	if (error && error->code == ERROR_NOT_JSON)
		error->code = ERROR_NOT_A_RESULT;
	return error ?: result_file_parse(result, root, json_file_name(path));
}
