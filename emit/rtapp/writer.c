// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/writer.h"

#include "core/machine.h"
#include "emit/made.h"
#include "emit/rtapp/explanations.h"
#include "emit/rtapp/global.h"
#include "emit/rtapp/phases.h"
#include "sim/scheduler.h"

/* The kernel's limit for a fair task. */
static const int64_t LONGEST_SLICE_NS = 100 * NS_PER_MS;

static void add_sched(json_object *object, const struct sched_params *sched,
		      const struct dialect *dialect, uint32_t cpus)
{
	/* See global_section() for why a dialect with queues has another default. */
	if (sched->policy != POLICY_OTHER || sched->priority || dialect->has_queues)
		json_add_text(object, "policy", policy_name(sched->policy));
	if (sched->policy == POLICY_DEADLINE) {
		json_add(object, "dl-runtime", json_microseconds(sched->runtime_ns));
		json_add(object, "dl-deadline", json_microseconds(sched->deadline_ns));
		json_add(object, "dl-period", json_microseconds(sched->period_ns));
		return;
	}
	if (sched->priority)
		json_add_int(object, "priority", sched->priority);
	if (!policy_is_realtime(sched->policy) && (sched->priority || sched->runtime_ns)) {
		json_add_text(object, "why_dl-runtime",
			      "It is the slice; upstream applies nice only along with one.");
		json_add(object, "dl-runtime",
			 json_microseconds(MIN(sched->runtime_ns, LONGEST_SLICE_NS)
						   ?: default_slice_ns(cpus)));
	}
	if (sched->util_min)
		json_add_int(object, "util_min", sched->util_min);
	if (sched->util_max < CAPACITY_FULL)
		json_add_int(object, "util_max", sched->util_max);
}

static void add_affinity(json_object *object, const struct task *task)
{
	AUTO_VEC index_vec cpus = { 0 };
	json_object *list;

	cpu_list_parse(task->affinity, &cpus);
	if (!cpus.len || task->sched.policy == POLICY_DEADLINE)
		return;
	list = json_object_new_array();
	vec_each(cpu, &cpus)
		json_add_int(list, NULL, *cpu);
	json_add(object, "cpus", json_on_one_line(list));
}

static void add_tasks(json_object *tasks, const struct placed_component *placed,
		      const struct program *program, const struct file_settings *settings)
{
	for (size_t i = 0; i < placed->component->tasks.len; i++) {
		const struct task *task = &placed->component->tasks.at[i];
		json_object *object = json_add_object(tasks, placed->names[i].text);

		explain_task(object, program, settings, placed->component, task);
		if (task->instances > 1)
			json_add_int(object, "instance", task->instances);
		add_sched(object, &task->sched, settings->dialect, program->host.online_cpus);
		if (settings->keep_affinity)
			add_affinity(object, task);
		if (task->delay_ns >= NS_PER_US)
			json_add(object, "delay", json_microseconds(task->delay_ns));
		if (placed->component->plays_once || task->plays_once)
			json_add_int(object, "loop", 1);
		json_add(object, "phases", phases_section(placed, i, &settings->calibration));
	}
}

/* For `wlsynth run` and `verify`; rt-app skips it. */
static json_object *own_section(const struct program *program, const struct file_settings *settings,
				const struct task_name *names)
{
	const struct program_unit *unit = &program->unit;
	json_object *section = json_object_new_object();

	explain_file(section, program);
	json_add_text(section, "dialect", settings->dialect->name);
	json_add(section, "made", json_on_one_line(made_record(program, settings, names)));
	if (!program_marks_units(program))
		return section;
	json_add_text(section, "unit", unit->name);
	json_add_text(section, "loop", loop_name(unit->loop));
	json_add_real(section, "per_s", unit->per_s);
	json_add_bool(section, "latency", unit->has_latency);
	json_add_bool(section, "periodic", unit->is_periodic);
	return section;
}

json_object *rtapp_file(const struct program *program, const struct file_settings *settings,
			const char *signal_key)
{
	json_object *root = json_object_new_object();
	AUTO_FREE struct task_name *names = name_tasks(program, settings);
	struct placed_component placed = { .signal_key = signal_key,
					   .follows_units = program->unit.loop == LOOP_OPEN };
	json_object *tasks;

	json_add(root, "wlsynth", own_section(program, settings, names));
	json_add(root, "global",
		 global_section(settings->dialect, &settings->calibration, settings->duration_s));
	tasks = json_add_object(root, "tasks");
	vec_each(component, &program->components) {
		placed.component = component;
		placed.names = names + placed.first_task;
		add_tasks(tasks, &placed, program, settings);
		placed.first_task += component->tasks.len;
		placed.first_channel += component->channels.len;
		placed.first_mutex += component->mutexes;
	}
	return root;
}

char *rtapp_text(json_object *root)
{
	return must_printf("%s\n",
			   json_text(root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_PRETTY_TAB |
						   JSON_C_TO_STRING_SPACED));
}

char *write_rtapp(const struct program *program, const struct file_settings *settings)
{
	CLEANUP(json_release) json_object *root = rtapp_file(program, settings, "signal");

	return rtapp_text(root);
}
