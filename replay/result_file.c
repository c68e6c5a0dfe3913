// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/result_file.h"

#include "replay/json_file.h"

#define MOST_COUNT INT64_C(1000000000000000)

static const char *const latency_keys[LATENCY_COUNT] = { "p50", "p99", "p999", "max" };
static const char *const metric_keys[METRIC_COUNT] = { "throughput", "p99" };

static void add_real_if(json_object *object, const char *key, bool known, double value)
{
	if (known)
		json_add_real(object, key, value);
	else
		json_add(object, key, NULL);
}

static void add_score(json_object *object, const struct result *result, const struct score *score)
{
	json_object *latency = result->has_latency ? json_object_new_object() : NULL;

	json_add_real(object, "throughput", score->throughput);
	json_add(object, "latency_ns", latency);
	for (int i = 0; latency && i < LATENCY_COUNT; i++)
		json_add_int(latency, latency_keys[i], score->latency_ns[i]);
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
}

static json_object *changes_json(const struct result *result, const struct change *changes)
{
	json_object *object = json_object_new_object();

	json_add(object, metric_keys[METRIC_THROUGHPUT], NULL);
	json_add(object, metric_keys[METRIC_P99], NULL);
	for (enum metric metric = 0; metric < result_metrics(result); metric++) {
		const struct change *change = &changes[metric];
		json_object *entry = json_add_object(object, metric_keys[metric]);

		json_add_real(entry, "ratio", change->ratio);
		add_real_if(entry, "low", change->has_interval, change->low);
		add_real_if(entry, "high", change->has_interval, change->high);
		json_add_bool(entry, "differs", change->differs);
		json_add(entry, "rounds_needed",
			 change->rounds_needed ? json_object_new_int64(change->rounds_needed)
					       : NULL);
	}
	return object;
}

static void add_setting(json_object *object, const struct result *result,
			const struct setting_result *setting)
{
	json_object *rounds;

	json_add_text(object, "name", setting->name);
	json_add_text(object, "kernel", setting->kernel);
	json_add_text(object, "scheduler", setting->scheduler);
	if (setting->load) {
		json_add_real(object, "load", setting->load);
		json_add_text(object, "series", setting->series);
	}
	add_score(object, result, &setting->total);
	json_add(object, "change",
		 setting == result->settings.at ? NULL
						: changes_json(result, setting->against_first));
	if (setting->baseline && setting->baseline != NONE)
		json_add(object, "paired_change", changes_json(result, setting->against_baseline));
	rounds = json_add_array(object, "rounds");
	vec_each(round, &setting->rounds)
		add_score(json_add_object(rounds, NULL), result, round);
}

void result_file_write(FILE *out, const struct result *result)
{
	CLEANUP(json_release) json_object *root = json_object_new_object();
	const struct setting_result *first = result->settings.at;
	json_object *settings;

	json_add_text(root, "unit", result->unit);
	add_score(root, result, &first->total);
	json_add_text(root, "loop", result->open_loop ? "open" : "closed");
	add_real_if(root, "traced_per_s", result->traced_per_s, result->traced_per_s);
	json_add_text(root, "file", result->file);
	json_add_text(root, "checksum", result->checksum);
	json_add_text(root, "kernel", first->kernel);
	json_add_text(root, "scheduler", first->scheduler);
	json_add_int(root, "calibration", result->ns_per_loop);
	json_add_int(root, "duration_ns", result->duration_ns);
	json_add_int(root, "warm_up_ns", result->warm_up_ns);
	settings = json_add_array(root, "settings");
	vec_each(setting, &result->settings)
		add_setting(json_add_object(settings, NULL), result, setting);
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

	return amount >= 1e-6 && amount <= MOST_COUNT ? amount : 0;
}

/* Returns the key of a value that is missing or wrong, or NULL. */
static const char *read_score(struct score *score, json_object *object, bool has_latency)
{
	json_object *latency = json_member(object, "latency_ns", json_type_object);

	*score = (struct score){
		.throughput = read_amount(object, "throughput"),
		.units = (int64_t)read_amount(object, "units"),
		.unfinished = (int64_t)read_amount(object, "unfinished"),
		.lost = (int64_t)read_amount(object, "lost"),
		.missed_deadlines = (int64_t)read_amount(object, "missed_deadlines"),
	};
	for (int i = 0; has_latency && i < LATENCY_COUNT; i++) {
		score->latency_ns[i] = (int64_t)read_amount(latency, latency_keys[i]);
		if (!score->latency_ns[i])
			return latency_keys[i];
	}
	return score->throughput ? NULL : "throughput";
}

static struct error *read_setting(struct result *result, json_object *object, const char *name)
{
	json_object *rounds = json_member(object, "rounds", json_type_array);
	size_t count = rounds ? json_object_array_length(rounds) : 0;
	struct setting_result *setting = vec_push(
		&result->settings,
		(struct setting_result){ .name = copy_text(object, "name", ""),
					 .kernel = copy_text(object, "kernel", "unknown"),
					 .scheduler = copy_text(object, "scheduler", "unknown"),
					 .load = read_amount(object, "load"),
					 .baseline = result->settings.len ? 0 : NONE });

	setting->series = copy_text(object, "series", setting->name);
	if (!count || count > MOST_ROUNDS)
		return error_new("%s: the setting '%s' must have 1 to %d \"rounds\"", name,
				 setting->name, MOST_ROUNDS);
	vec_extend(&setting->rounds, count);
	for (size_t i = 0; i < count; i++) {
		const char *fault =
			read_score(&setting->rounds.at[i], json_object_array_get_idx(rounds, i),
				   result->has_latency);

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
	AUTO_FREE char *loop = copy_text(root, "loop", "");

	*result = (struct result){
		.file = copy_text(root, "file", "unknown"),
		.unit = copy_text(root, "unit", "units"),
		.checksum = copy_text(root, "checksum", ""),
		.open_loop = strcmp(loop, "open") == 0,
		.has_latency = json_member(root, "latency_ns", json_type_object),
		.periodic = json_object_object_get(root, "missed_deadlines"),
		.traced_per_s = read_amount(root, "traced_per_s"),
		.duration_ns = (int64_t)read_amount(root, "duration_ns"),
		.warm_up_ns = (int64_t)read_amount(root, "warm_up_ns"),
		.ns_per_loop = (int32_t)MIN(read_amount(root, "calibration"), INT32_MAX),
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
