// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/provenance.h"

#include "core/text.h"

struct named_task {
	const struct task *task;
	const char *name;
	double load;
};

typedef VEC(struct named_task) named_task_vec;

/* What the names of a group's tasks have in common. */
struct shared_entry {
	struct task_name prefix;
	uint32_t tasks;
	double load;
	bool covers_group;
};

/* A task that only fills the queues is no thread of its group. */
static bool is_of_group(const struct task *task, uint32_t group)
{
	return task->group == group && !task->is_starter;
}

static void join_entry(struct shared_entry *entry, const struct named_task *named)
{
	char *prefix = entry->prefix.text;
	size_t length = 0;

	if (!entry->tasks++)
		snprintf(prefix, sizeof(entry->prefix.text), "%s", named->name);
	while (prefix[length] && prefix[length] == named->name[length])
		length++;
	/* Not within a UTF-8 sequence. */
	while (length && (prefix[length] & 0xc0) == 0x80)
		length--;
	prefix[length] = '\0';
	entry->load += named->load;
}

static size_t count_with_prefix(const named_task_vec *tasks, const char *prefix)
{
	size_t count = 0;

	vec_each(named, tasks)
		count += text_starts_with(named->name, prefix);
	return count;
}

/* A reader takes the longest entry that a name starts with, and must find no other group's. */
static bool is_unambiguous(const named_task_vec *tasks, uint32_t group, const char *prefix)
{
	vec_each(named, tasks) {
		if (!is_of_group(named->task, group) && text_starts_with(named->name, prefix) &&
		    !(named->task->is_starter && count_with_prefix(tasks, named->name) == 1))
			return false;
	}
	return *prefix;
}

static void add_number(json_object *parent, const char *key, double value, int digits)
{
	AUTO_FREE char *text = must_printf("%.*g", digits, value);

	json_add(parent, key, json_object_new_double_s(value, text));
}

static void add_entry(json_object *entries, const char *key, const struct program *program,
		      const struct file_settings *settings, const struct task *task, double load)
{
	json_object *entry = json_add_object(entries, key);

	if (strcmp(key, label_group(program, settings, task->group).text) != 0)
		json_add_text(entry, "name", label_group(program, settings, task->group).text);
	if (!task->is_starter && !program->groups.at[task->group].is_neighbour)
		json_add_int(entry, "group", task->group);
	add_number(entry, "load", load, 3);
}

static void add_tasks(json_object *entries, const struct program *program,
		      const struct file_settings *settings, const struct task_name *names)
{
	const double *loads = settings->provenance->dry_run->loads.at;
	AUTO_FREE struct shared_entry *shared = NEW(struct shared_entry, program->groups.len);
	AUTO_VEC named_task_vec tasks = { 0 };

	vec_each(task, &program->tasks) {
		vec_push(&tasks, { task, (names++)->text, *loads++ });
		if (is_of_group(task, task->group))
			join_entry(&shared[task->group], vec_last(&tasks));
	}
	for (uint32_t group = 0; group < program->groups.len; group++)
		shared[group].covers_group =
			shared[group].tasks > 1 &&
			is_unambiguous(&tasks, group, shared[group].prefix.text);
	vec_each(named, &tasks) {
		const struct task *task = named->task;
		const struct shared_entry *entry = &shared[task->group];

		if (!entry->covers_group || !is_of_group(task, task->group))
			add_entry(entries, named->name, program, settings, task, named->load);
		else if (!json_object_object_get(entries, entry->prefix.text))
			add_entry(entries, entry->prefix.text, program, settings, task,
				  entry->load);
	}
}

static struct group_label label_named_group(const struct program *program,
					    const struct file_settings *settings, const char *name)
{
	uint32_t group = 0;

	while (strcmp(program->groups.at[group].name, name) != 0)
		group++;
	return label_group(program, settings, group);
}

static void add_what_ifs(json_object *made, const struct program *program,
			 const struct file_settings *settings)
{
	const struct what_ifs *what_ifs = settings->provenance->what_ifs;
	json_object *given = json_add_object(made, "what_ifs"), *threads = NULL;

	if (what_ifs->work != 1)
		add_number(given, "scale_work", what_ifs->work, 6);
	if (what_ifs->rate != 1)
		add_number(given, "scale_rate", what_ifs->rate, 6);
	if (what_ifs->clients)
		json_add_int(given, "clients", what_ifs->clients);
	if (what_ifs->cpus)
		json_add_int(given, "for_cpus", what_ifs->cpus);
	vec_each(count, &what_ifs->threads) {
		threads = threads ?: json_add_object(given, "threads");
		json_add_int(threads, label_named_group(program, settings, count->group).text,
			     count->threads);
	}
	if (!json_object_object_length(given))
		json_object_object_del(made, "what_ifs");
}

json_object *provenance_record(const struct program *program, const struct file_settings *settings,
			       const struct task_name *names)
{
	const struct provenance_source *provenance = settings->provenance;
	json_object *made = json_object_new_object();

	json_add_text(made, "version", WLSYNTH_VERSION);
	if (!settings->anonymize && *provenance->machine->kernel)
		json_add_text(made, "kernel", provenance->machine->kernel);
	if (provenance->machine->online_cpus)
		json_add_int(made, "cpus", provenance->machine->online_cpus);
	if (!settings->anonymize && *provenance->machine->cpu_model)
		json_add_text(made, "cpu_model", provenance->machine->cpu_model);
	json_add_int(made, "from_ns", provenance->window.from_ns);
	json_add_int(made, "to_ns", provenance->window.to_ns);
	if (provenance->hints->unit_group)
		json_add_text(
			made, "unit_of",
			label_named_group(program, settings, provenance->hints->unit_group).text);
	if (provenance->hints->loop != LOOP_NONE)
		json_add_text(made, "loop", loop_name(provenance->hints->loop));
	if (program->unit.clients)
		json_add_int(made, "clients", program->unit.clients);
	add_what_ifs(made, program, settings);
	add_tasks(json_add_object(made, "tasks"), program, settings, names);
	return made;
}
