// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/app_reader.h"

#include <sched.h>

#include "replay/app.h"
#include "replay/app_events.h"

enum {
	MOST_THREADS = 1 << 15
};

static const char *const phase_attributes[] = { "cpus",		"policy",    "priority",
						"dl-runtime",	"dl-period", "dl-deadline",
						"util_min",	"util_max",  "taskgroup",
						"nodes_membind" };

/* What to count in a file that marks no unit of work. */

/* A plain barrier has no direction, and a task with timers may take in replies at its leisure. */
static bool hides_units(const struct app_task *task)
{
	bool has_timer = false, receives = false;

	vec_each(phase, &task->phases) {
		if (phase->has_barrier)
			return true;
		vec_each(event, &phase->events) {
			has_timer |= event->kind == APP_TIMER;
			receives |= event->kind == APP_WAIT;
		}
	}
	return has_timer && receives;
}

/* An emitted file may have timers only for its housekeeping. */
static bool timers_bring_the_work(const struct app *app)
{
	double timers = 0, sleeps = 0;

	vec_each(task, &app->tasks) {
		if (hides_units(task))
			return false;
		vec_each(phase, &task->phases) {
			double turns = (double)MAX(phase->loop, 1) * task->instances;

			vec_each(event, &phase->events) {
				timers += event->kind == APP_TIMER ? turns : 0;
				sleeps += event->kind == APP_SLEEP ? turns : 0;
			}
		}
	}
	return timers > sleeps;
}

/* A periodic task's sleep is a part of its period's work, as a frame's wait for the GPU is. */
static void mark_timers(struct app_task *task, bool emitted)
{
	bool is_periodic = false;

	app_each_event(event, task) {
		if (event->kind == APP_TIMER && event->duration_us) {
			event->kind = APP_TIMER_ARRIVAL;
			is_periodic = !emitted;
		}
	}
	app_each_event(event, task) {
		if (is_periodic && event->kind == APP_SLEEP)
			event->kind = APP_IO_SLEEP;
	}
}

static void mark_bursts(struct app_phase *phase)
{
	struct app_phase marked = *phase;

	marked.events = (typeof(marked.events)){ 0 };
	vec_each(event, &phase->events) {
		vec_push(&marked.events, *event);
		if (event->kind == APP_WORK && event->duration_us)
			vec_push(&marked.events,
				 (struct app_event){ APP_DONE, "done", .units = 1 });
	}
	vec_free(&phase->events);
	*phase = marked;
}

/* Makes each timer an arrival, or else each burst of work a unit. Returns the unit's name. */
static const char *assume_marks(struct app *app, bool emitted)
{
	bool by_timers = emitted ? timers_bring_the_work(app) : app_has_periods(app);

	vec_each(task, &app->tasks) {
		if (by_timers)
			mark_timers(task, emitted);
		for (size_t i = 0; !by_timers && i < task->phases.len; i++)
			mark_bursts(&task->phases.at[i]);
	}
	return by_timers ? "arrivals" : "bursts";
}

/* `object` is at app->place. */
static struct error *read_optional(struct app *app, json_object *object, const char *key,
				   int32_t least, int32_t *number)
{
	json_object *value = json_object_object_get(object, key);
	struct error *error = value ? app_read_integer(key, value, least, number) : NULL;

	if (error)
		json_place_enter(&app->place, app->place.depth, key);
	return error;
}

static void note_if_unknown(struct app *app, const char *key)
{
	bool known = strcmp(key, "loop") == 0 || strcmp(key, "instance") == 0 ||
		     strcmp(key, "delay") == 0 || strcmp(key, "traced_policy") == 0;

	for (size_t i = 0; i < ARRAY_SIZE(phase_attributes); i++)
		known |= strcmp(key, phase_attributes[i]) == 0;
	if (!known && !app->unknown_key.depth)
		app->unknown_key = app->place;
}

static struct error *read_phase(struct app *app, struct app_task *task, const char *name,
				json_object *source)
{
	struct app_phase *phase = vec_push(&task->phases, (struct app_phase){ .name = name });
	size_t depth = app->place.depth;
	int32_t loop = 1;

	if (!json_object_is_type(source, json_type_object))
		return error_new("it is not an object");
	TRY(read_optional(app, source, "loop", -1, &loop));
	phase->loop = loop > 0 ? loop : LOOP_FOREVER;
	json_object_object_foreach(source, key, value) {
		json_place_enter(&app->place, depth, key);
		if (app_key_is_event(key))
			TRY(app_add_event(app, phase, key, value));
		else
			note_if_unknown(app, key);
	}
	app->place.depth = depth;
	for (size_t i = 0; source != task->source && i < ARRAY_SIZE(phase_attributes); i++) {
		json_object *attribute = json_object_object_get(source, phase_attributes[i]);

		if (!attribute)
			continue;
		phase->attributes = phase->attributes ?: json_object_new_object();
		json_add(phase->attributes, phase_attributes[i], json_object_get(attribute));
	}
	return phase->events.len ? NULL : error_new("it has no events");
}

static struct error *read_task(struct app *app, const char *name, json_object *source,
			       bool written_for_1_0)
{
	int32_t instances = 1, loop = -1, delay_us = 0;
	struct app_task *task;
	json_object *phases;

	if (!json_object_is_type(source, json_type_object))
		return error_new("it is not an object");
	if (strchr(name, '/'))
		return error_new("rt-app names a log after each task, so '/' cannot be in a name");
	TRY(read_optional(app, source, "instance", 0, &instances));
	TRY(read_optional(app, source, "loop", -1, &loop));
	TRY(read_optional(app, source, "delay", 0, &delay_us));
	if (!instances)
		return NULL;
	if (instances > MOST_THREADS - (int32_t)app->threads)
		return error_new("it takes the file past %d threads", MOST_THREADS);
	app->threads += instances;
	task = vec_push(&app->tasks,
			(struct app_task){ name, source, .loop = loop, .instances = instances,
					   .delay_us = delay_us });
	phases = json_object_object_get(source, "phases");
	if (!phases) {
		TRY(read_phase(app, task, name, source));
		task->phases.at[0].loop = 1;
		/* Without phases, rt-app 1.0 repeats a task whatever its "loop". */
		task->loop = loop > 0 && !written_for_1_0 ? loop : LOOP_FOREVER;
		return NULL;
	}
	json_place_enter(&app->place, 2, "phases");
	if (!json_object_is_type(phases, json_type_object) || !json_object_object_length(phases))
		return error_new("\"phases\" takes an object with a phase in it");
	json_object_object_foreach(phases, key, value) {
		json_place_enter(&app->place, 3, key);
		TRY(error_prefix(read_phase(app, task, key, value), "phase %s", key));
	}
	return NULL;
}

static struct error *read_calibration(struct app *app)
{
	json_object *global = json_object_object_get(app->root, "global");
	json_object *value = json_object_object_get(global, "calibration");
	const char *text = json_object_get_string(value);
	char *end = NULL;

	json_place_enter(&app->place, 0, "global");
	if (global && !json_object_is_type(global, json_type_object))
		return error_new("\"global\" takes an object");
	if (!json_object_is_type(value, json_type_string))
		return read_optional(app, global, "calibration", 0, &app->ns_per_loop);
	json_place_enter(&app->place, 1, "calibration");
	if (strncmp(text, "CPU", 3) == 0)
		app->calibration_cpu = MIN(strtoul(text + 3, &end, 10), CPU_SETSIZE);
	if (!end || end == text + 3 || app->calibration_cpu == CPU_SETSIZE)
		return error_new("\"calibration\" takes a number or \"CPUn\", not \"%s\"", text);
	return NULL;
}

static struct error *read_flag(json_object *section, const char *key, bool *flag)
{
	json_object *value = json_object_object_get(section, key);

	if (value && !json_object_is_type(value, json_type_boolean))
		return error_new("\"%s\" takes true or false, not %s", key, json_compact(value));
	*flag = value ? json_object_get_boolean(value) : *flag;
	return NULL;
}

static struct error *read_rate(json_object *section, double *per_s)
{
	json_object *value = json_object_object_get(section, "per_s");
	bool is_number = json_object_is_type(value, json_type_int) ||
			 json_object_is_type(value, json_type_double);

	*per_s = json_object_get_double(value);
	if (!value || (is_number && *per_s >= 0 && *per_s < 1e12))
		return NULL;
	return error_new("\"per_s\" takes a number of units a second, not %s", json_compact(value));
}

static struct error *read_unit(struct app *app, json_object *section)
{
	const char *loop = json_object_get_string(json_object_object_get(section, "loop"));

	if (loop && strcmp(loop, "open") != 0 && strcmp(loop, "closed") != 0)
		return error_new("the \"loop\" of \"wlsynth\" is \"open\" or \"closed\", not %s",
				 loop);
	app->unit = json_object_get_string(json_object_object_get(section, "unit"));
	if (app->unit && !*app->unit)
		return error_new("\"unit\" takes a name, such as \"requests\"");
	TRY(read_rate(section, &app->traced_per_s));
	TRY(read_optional(app, section, "clients", 1, &app->clients));
	TRY(read_optional(app, section, "think", 0, &app->think_us));
	app->assumes_marks = !app->unit && !app_has_arrivals(app) && !app_has_event(app, APP_DONE);
	if (app->assumes_marks)
		app->unit = assume_marks(app, json_object_object_get(section, "dialect"));
	app->open_loop = loop ? strcmp(loop, "open") == 0 : app_has_arrivals(app);
	app->unit = app->unit ?: app->open_loop ? "arrivals" : "units";
	if (app->open_loop ? !app_has_arrivals(app) : !app_has_event(app, APP_DONE))
		return error_new("no task has a %s event, so there is nothing to count",
				 app->open_loop ? "\"timer_arrival\" or \"sleep_arrival\""
						: "\"done\"");
	app->has_latency = app->open_loop;
	/* People write timers for periodic work; emit says whether its own are. */
	app->periodic = !section && app_has_periods(app);
	TRY(read_flag(section, "latency", &app->has_latency));
	TRY(read_flag(section, "periodic", &app->periodic));
	app->periodic &= app->open_loop;
	return NULL;
}

static struct error *read_app(struct app *app)
{
	json_object *section = json_member(app->root, "wlsynth", json_type_object);
	json_object *tasks = json_member(app->root, "tasks", json_type_object);
	const char *dialect =
		json_object_get_string(json_object_object_get(section, "dialect")) ?: "";

	if (!tasks)
		return error_new("it has no \"tasks\" object, so it is not an rt-app file");
	app->upstream = strcmp(dialect, "upstream") == 0;
	json_object_object_foreach(tasks, name, source) {
		app->place = (struct json_place){ { "tasks", name }, 2 };
		TRY(error_prefix(read_task(app, name, source, strcmp(dialect, "1.0") == 0),
				 "task %s", name));
	}
	if (!app->tasks.len)
		return error_new("it has no threads");
	TRY(read_calibration(app));
	app->place.depth = 0;
	return read_unit(app, section);
}

struct error *app_read(struct app *app, json_object *root, const char *name)
{
	*app = (struct app){ .name = name, .root = root };
	return error_prefix(read_app(app), "%s", name);
}
