// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/replay.h"

#include "emit/caveats.h"

static void keep_note(void *context, enum notice_kind kind, enum error_code code,
		      const char *message)
{
	struct replay *replay = context;
	size_t used = strlen(replay->notes);

	replay->has_code[code] = true;
	if (kind != NOTICE_PROGRESS)
		snprintf(replay->notes + used, sizeof(replay->notes) - used, "%s\n", message);
}

struct emit_options replay_defaults(void)
{
	struct emit_options options = emit_defaults();

	options.settings.dialect = RTAPP_1_0;
	options.settings.calibration.ns_per_loop = 16;
	return options;
}

void replay_emit(struct replay *replay, struct workload *workload)
{
	struct file_settings *settings = &replay->options.settings;

	settings->duration_s =
		settings->duration_s ?: whole_seconds(span_length(workload->summary.span));
	assert_ok(emit(&replay->emitted, workload, &replay->options));
	notify_caveats(&replay->emitted, workload, &replay->options,
		       &(struct notifier){ keep_note, replay });
	replay->text = replay->emitted.text;
	replay->file = json_tokener_parse(replay->text);
	assert_true(replay->file || settings->dialect->has_mechanisms);
}

struct pace replay_pace(const struct replay *replay, uint32_t cpus)
{
	CLEANUP(dry_run_deinit) struct dry_run run;
	struct pace pace = { 0 };

	dry_run(&run, &replay->emitted.program, cpus, 4.0 * NS_PER_S);
	assert_int_equal(run.stalled, NONE);
	pace.units_per_s = run.units_per_s;
	vec_each(load, &run.loads)
		pace.load += *load;
	return pace;
}

void replay_deinit(struct replay *replay)
{
	json_object_put(replay->file);
	emitted_deinit(&replay->emitted);
	vec_free(&replay->options.what_ifs.threads);
}

json_object *replay_task(const struct replay *replay, const char *name)
{
	json_object *task =
		json_object_object_get(json_object_object_get(replay->file, "tasks"), name);

	if (!task)
		fail_msg("no task %s in %.2000s", name, replay->text);
	return task;
}

static void add_events(json_object *phase, const char *event, time_vec *values)
{
	json_object_object_foreach(phase, key, value) {
		if (strncmp(key, event, strlen(event)) == 0)
			vec_push(values, json_object_get_int(json_object_object_get(value, "period")
								     ?: value));
	}
}

void replay_events(const struct replay *replay, const char *task, const char *event,
		   time_vec *values)
{
	json_object_object_foreach(json_object_object_get(replay_task(replay, task), "phases"),
				   name, phase) {
		(void)name;
		for (int i = 0;
		     i < MAX(json_object_get_int(json_object_object_get(phase, "loop")), 1); i++)
			add_events(phase, event, values);
	}
}

double sum_of(const struct replay *replay, const char *task, const char *event)
{
	AUTO_VEC time_vec values = { 0 };
	double sum = 0;

	replay_events(replay, task, event, &values);
	vec_each(value, &values)
		sum += *value;
	return sum;
}

size_t count_of(const struct replay *replay, const char *task, const char *event)
{
	AUTO_VEC time_vec values = { 0 };

	replay_events(replay, task, event, &values);
	return values.len;
}

double mean_of(const struct replay *replay, const char *task, const char *event)
{
	return ratio(sum_of(replay, task, event), count_of(replay, task, event));
}

const char *setting(const struct replay *replay, const char *task, const char *key)
{
	return json_object_get_string(json_object_object_get(replay_task(replay, task), key)) ?: "";
}

void assert_noted(const struct replay *replay, const char *text)
{
	assert_string_not_equal(text, "");
	if (!strstr(replay->notes, text))
		fail_msg("'%s' is not in: %s", text, replay->notes);
}
