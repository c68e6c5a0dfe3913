// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/writer.h"

#include "core/machine.h"
#include "emit/provenance.h"
#include "emit/rtapp/global.h"
#include "emit/rtapp/phases.h"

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
						   ?: BASE_SLICE_NS * (cpus >= 8   ? 4
								       : cpus >= 4 ? 3
								       : cpus >= 2 ? 2
										   : 1)));
	}
	if (sched->util_min)
		json_add_int(object, "util_min", sched->util_min);
	if (sched->util_max < CAPACITY_FULL)
		json_add_int(object, "util_max", sched->util_max);
}

/*
 * Each thread allocates its default CPU set by the number of CPUs, and compares it with itself by
 * CPU_EQUAL(), which reads 128 bytes. That faults at the end of a heap. Another set differs sooner.
 */
bool rtapp_needs_cpu_lists(const struct program *program, const struct dialect *dialect)
{
	size_t threads = 0;

	vec_each(task, &program->tasks)
		threads += task->instances;
	return !dialect->has_mechanisms && !dialect->is_simulator &&
	       threads >= (dialect->opens_logs ? CRASHING_THREADS_WITH_LOGS : CRASHING_THREADS);
}

static void add_affinity(json_object *object, const struct task *task, const char *affinity,
			 uint32_t otherwise)
{
	AUTO_VEC index_vec cpus = { 0 };
	json_object *list;

	cpu_list_parse(affinity, &cpus);
	for (uint32_t cpu = 0; !*affinity && cpu < otherwise; cpu++)
		vec_push(&cpus, cpu);
	if (!cpus.len || task->sched.policy == POLICY_DEADLINE)
		return;
	list = json_object_new_array();
	vec_each(cpu, &cpus)
		json_add_int(list, NULL, *cpu);
	json_add(object, "cpus", json_on_one_line(list));
}

/* Upstream would play a pool of signals, and then hang. 1.0 skips this key. */
static bool refuse_upstream(json_object *object, const struct task *task,
			    const struct dialect *dialect)
{
	if (dialect->has_queues || dialect->has_clamps || dialect->lacks_shared_signals ||
	    task->instances == 1 || !task_has(task, STEP_RECEIVE))
		return false;
	json_add_text(object, "why_util_min",
		      "It makes upstream rt-app, which could not end this pool, refuse the file.");
	json_add_int(object, "util_min", 2 * CAPACITY_FULL);
	return true;
}

static void add_tasks(json_object *tasks, const struct program *program,
		      const struct file_settings *settings, const struct task_name *names)
{
	uint32_t cpus = settings->provenance->what_ifs->cpus ?: program->online_cpus ?: program->cpus;
	bool needs_cpus = rtapp_needs_cpu_lists(program, settings->dialect), is_refused = false;

	for (size_t i = 0; i < program->tasks.len; i++) {
		const struct task *task = &program->tasks.at[i];
		json_object *object = json_object_new_object();
		AUTO_FREE char *about = describe_task(program, settings, task);

		json_add_text(object, "about", about);
		if (task->instances > 1)
			json_add_int(object, "instance", task->instances);
		if (task->is_per_client)
			json_add_bool(object, "per_client", true);
		if (!settings->dialect->is_simulator)
			add_sched(object, &task->sched, settings->dialect, program->online_cpus);
		else if (task->sched.priority)
			json_add_int(object, "priority", task->sched.priority);
		if (task->traced_policy && !settings->dialect->plays_elsewhere)
			json_add_text(object, "traced_policy", policy_name(task->traced_policy));
		add_affinity(object, task, settings->keep_affinity ? task->affinity : "",
			     needs_cpus ? cpus : 0);
		if (task->delay_ns >= NS_PER_US && !settings->dialect->is_simulator)
			json_add(object, "delay", json_microseconds(task->delay_ns));
		is_refused = is_refused || refuse_upstream(object, task, settings->dialect);
		if (task->plays_once)
			json_add_int(object, "loop", 1);
		json_add(object, "phases", phases_section(program, settings, names, i));
		json_add(tasks, names[i].text, task->is_idle ? json_on_one_line(object) : object);
	}
}

/* For `wlsynth run` and `verify`; rt-app skips it. */
static json_object *own_section(const struct program *program, const struct file_settings *settings,
				const struct task_name *names)
{
	const struct program_unit *unit = &program->unit;
	json_object *section = json_object_new_object();

	json_add_text(
		section, "about",
		"A stand-in for a traced program. rt-app plays it; 'wlsynth run' scores it, and obeys edits here. Times are in us.");
	json_add_text(section, "unit", unit->name);
	json_add_text(section, "loop", loop_name(unit->loop));
	if (unit->clients)
		json_add_int(section, "clients", unit->clients);
	json_add_int(section, "load", 1);
	json_add_int(section, "work", 1);
	if (unit->think_ns >= NS_PER_US)
		json_add(section, "think", json_microseconds((int64_t)unit->think_ns));
	json_add_real(section, "per_s", unit->per_s);
	json_add_bool(section, "latency", unit->has_latency);
	json_add_bool(section, "periodic", unit->is_periodic);
	json_add_text(section, "dialect", settings->dialect->name);
	json_add(section, "made", json_on_one_line(provenance_record(program, settings, names)));
	return section;
}

static json_object *rtapp_file(const struct program *program, const struct file_settings *settings)
{
	json_object *root = json_object_new_object(), *tasks;
	AUTO_FREE struct task_name *names = name_tasks(program, settings);

	json_add(root, "wlsynth", own_section(program, settings, names));
	json_add(root, "global",
		 global_section(settings->dialect, &settings->calibration, settings->duration_s));
	tasks = json_add_object(root, "tasks");
	add_tasks(tasks, program, settings, names);
	return root;
}

/* Takes over the root. */
static char *rtapp_text(json_object *root)
{
	char *text = must_printf("%s\n", json_text(root, JSON_C_TO_STRING_PRETTY |
								 JSON_C_TO_STRING_PRETTY_TAB |
								 JSON_C_TO_STRING_SPACED));

	json_object_put(root);
	return text;
}

char *write_rtapp(const struct program *program, const struct file_settings *settings)
{
	return rtapp_text(rtapp_file(program, settings));
}

/* LISA puts JSON in its place, so it has no quotes. */
static json_object *placeholder(const char *name)
{
	json_object *value = json_object_new_string(name);

	json_object_set_serializer(value, json_object_userdata_to_json_string, (void *)name, NULL);
	return value;
}

/* The duration stays a number: LISA would make __DURATION__ null unless it is given one. */
char *write_lisa(const struct program *program, const struct file_settings *settings)
{
	json_object *root = rtapp_file(program, settings),
		    *global = json_object_object_get(root, "global");

	if (!settings->calibration.ns_per_loop)
		json_add(global, "calibration", placeholder("__PVALUE__"));
	json_add(global, "logdir", placeholder("__LOGDIR__"));
	json_add_text(global, "log_size", "file");
	json_add_text(
		global, "why_no_ftrace",
		"It needs root. For LISA's analysis of a trace, add the key ftrace with main,task,loop,event,stats.");
	return rtapp_text(root);
}

char *write_scxsim(const struct program *program, const struct file_settings *settings)
{
	json_object *root = rtapp_file(program, settings);

	json_add_int(json_add_object(root, "global"), "duration", settings->duration_s);
	return rtapp_text(root);
}
