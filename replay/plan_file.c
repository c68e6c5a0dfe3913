// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/plan_file.h"

#include <errno.h>
#include <unistd.h>

#include "replay/app_events.h"

/* Whether its "priority" is a nice value and its "dl-runtime" a slice, which outlive a change of
 * policy. */
static bool is_time_shared(const struct app *app, const struct app_task *task, json_object *phase)
{
	json_object *global = json_object_object_get(app->root, "global");
	const char *policy = json_object_get_string(json_object_object_get(phase, "policy") ?:
		json_object_object_get(task->source, "policy") ?: json_object_object_get(global, "default_policy"));

	return !policy || strcmp(policy, "SCHED_OTHER") == 0 || strcmp(policy, "SCHED_BATCH") == 0;
}

static void drop_realtime_keys(json_object *object)
{
	static const char *const keys[] = { "priority", "dl-runtime", "dl-period", "dl-deadline" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_object_object_del(object, keys[i]);
}

/* Upstream sets all of a thread's parameters anew in such a phase, so the setting goes in there. */
static void override_phase(json_object *phase, const struct thread_params *params,
			   bool was_time_shared)
{
	if (params->has_cpus)
		json_object_object_del(phase, "cpus");
	if (!json_object_object_get(phase, "policy") &&
	    !json_object_object_get(phase, "priority") &&
	    !json_object_object_get(phase, "dl-runtime"))
		return;
	if (params->has_policy && (!was_time_shared || !policy_is_fair(params->policy)))
		drop_realtime_keys(phase);
	if (params->has_policy)
		json_add_text(phase, "policy", policy_name(params->policy));
	if (params_are_realtime(params))
		json_add_int(phase, "priority", 1);
	if (params->has_nice && (was_time_shared || params->has_policy))
		json_add_int(phase, "priority", params->nice);
	if (params->slice_ns && (was_time_shared || params->has_policy))
		json_add_int(phase, "dl-runtime", params->slice_ns / NS_PER_US);
}

static json_object *barrier_name(const struct plan_step *step)
{
	AUTO_FREE char *name = must_printf("%u/turn of %s", step->barrier_turn,
					   json_object_get_string(step->event->value));

	return json_object_new_string(name);
}

static json_object *step_value(const struct plan_step *step)
{
	json_object *timer = NULL;

	if (step->barrier_turn)
		return barrier_name(step);
	if (step->duration_us == step->event->duration_us)
		return json_object_get(step->event->value);
	if (!app_event_is_timer(step->event))
		return json_object_new_int(step->duration_us);
	json_object_deep_copy(step->event->value, &timer, NULL);
	json_add_int(timer, "period", step->duration_us);
	return timer;
}

static void add_segment(json_object *phase, const struct task_plan *task,
			const struct plan_segment *segment, const struct app *app,
			const struct thread_params *params)
{
	if (segment->loop != 1)
		json_add_int(phase, "loop", segment->loop);
	if (segment->attributes) {
		json_object_object_foreach(segment->attributes, key, value) {
			json_add(phase, key, json_object_get(value));
		}
		override_phase(phase, params, is_time_shared(app, task->task, phase));
	}
	for (uint32_t i = 0; i < segment->steps; i++) {
		const struct plan_step *step = &task->steps.at[segment->first_step + i];
		AUTO_FREE char *key = must_printf("%s.%u", step->event->key, i);

		json_add(phase, key, step_value(step));
	}
	/* Upstream refuses a phase without events. */
	if (!segment->steps)
		json_add_int(phase, "run", 0);
}

/*
 * Upstream sets SCHED_OTHER by two calls, and exits if anybody makes the thread real-time between
 * them. The thread inherits that policy anyway, and this priority means "leave it as it is".
 */
static void keep_inherited_policy(json_object *task, const struct app *app)
{
	const char *policy = json_object_get_string(json_object_object_get(task, "policy"));

	if (app->upstream && policy && strcmp(policy, "SCHED_OTHER") == 0 &&
	    !json_object_object_get(task, "priority") &&
	    !json_object_object_get(task, "dl-runtime")) {
		json_add_int(task, "priority", INT32_MAX);
		/* It has no effect, but upstream crashes on a task that sets nothing. */
		json_add_int(task, "dl-period", 1);
	}
}

/* With many threads, rt-app crashes on a task that has no list. */
static void list_cpus(json_object *list, const cpu_set_t *cpus)
{
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF) && cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, cpus))
			json_add_int(list, NULL, cpu);
	}
}

static void add_task(json_object *tasks, const struct plan_file *file, const struct task_plan *plan)
{
	json_object *task = json_add_object(tasks, plan->task->name), *phases;
	struct thread_params params =
		params_for_thread(file->setting, file->tasks, plan->task->name);

	json_object_object_foreach(plan->task->source, key, value) {
		if (!app_key_is_event(key) && !(params.has_cpus && strcmp(key, "cpus") == 0))
			json_add(task, key, json_object_get(value));
	}
	if (params.has_policy) {
		json_add_text(task, "policy", "SCHED_OTHER");
		if (!is_time_shared(file->plan->app, plan->task, NULL))
			drop_realtime_keys(task);
	}
	/* The mark is for a bare rt-app, which has no stop task. */
	if (json_object_object_get(task, "why_util_min"))
		json_object_object_del(task, "util_min");
	if (params.has_cpus && json_object_object_get(plan->task->source, "cpus") &&
	    strcmp(json_object_get_string(json_object_object_get(task, "policy")) ?: "",
		   "SCHED_DEADLINE") != 0)
		list_cpus(json_add_array(task, "cpus"), &params.cpus);
	keep_inherited_policy(task, file->plan->app);
	json_add_int(task, "loop", plan->loop);
	phases = json_add_object(task, "phases");
	for (size_t i = 0; i < plan->segments.len; i++) {
		AUTO_FREE char *name = must_printf("%zu", i);

		add_segment(json_add_object(phases, name), plan, &plan->segments.at[i],
			    file->plan->app, &params);
	}
}

static void add_stop_timer(json_object *phases, const char *name, int64_t loop, int64_t period_us)
{
	json_object *phase = json_add_object(phases, name);
	json_object *timer = json_add_object(phase, "timer");

	json_add_int(phase, "loop", loop);
	json_add_text(timer, "ref", STOP_TASK_NAME);
	json_add_int(timer, "period", period_us);
	json_add_text(timer, "mode", "absolute");
}

static void add_stop_task(json_object *tasks, const struct plan_file *file)
{
	json_object *task = json_add_object(tasks, STOP_TASK_NAME);
	json_object *phases = json_add_object(task, "phases"), *last;
	int64_t length_us = file->length_ns / NS_PER_US, turns = length_us / INT32_MAX + 1;

	json_add_text(task, "policy", "SCHED_OTHER");
	keep_inherited_policy(task, file->plan->app);
	add_stop_timer(phases, "zero", 1, 0);
	add_stop_timer(phases, "play", turns, length_us / turns);
	last = json_add_object(phases, "exit");
	json_add_array(last, "cpus");
	json_add_int(last, "run", 0);
}

static void add_global(json_object *root, const struct plan_file *file)
{
	json_object *source = json_object_object_get(file->plan->app->root, "global");
	json_object *global = json_add_object(root, "global");

	if (source) {
		json_object_object_foreach(source, key, value) {
			json_add(global, key, json_object_get(value));
		}
	}
	/* Only its absence means "log to files" in both dialects. */
	json_object_object_del(global, "log_size");
	json_add_int(global, "duration", file->length_ns / NS_PER_S + 3);
	json_add_int(global, "calibration", file->ns_per_loop);
	json_add_text(global, "logdir", ".");
	json_add_text(global, "log_basename", "thread");
	json_add_bool(global, "gnuplot", false);
	json_add_bool(global, "cumulative_slack", false);
}

struct error *plan_file_write(const struct plan_file *file, const char *path)
{
	CLEANUP(json_release) json_object *root = json_object_new_object();
	json_object *resources = json_object_object_get(file->plan->app->root, "resources");
	json_object *tasks = json_add_object(root, "tasks");

	add_global(root, file);
	if (resources)
		json_add(root, "resources", json_object_get(resources));
	vec_each(task, &file->plan->tasks)
		add_task(tasks, file, task);
	if (json_object_object_get(tasks, STOP_TASK_NAME))
		return error_new("%s: the task name " STOP_TASK_NAME " is reserved; rename it",
				 file->plan->app->name);
	add_stop_task(tasks, file);
	if (json_object_to_file_ext(path, root, JSON_C_TO_STRING_PLAIN) < 0)
		return error_new("cannot write %s: %s; set TMPDIR", path, strerror(errno));
	return NULL;
}
