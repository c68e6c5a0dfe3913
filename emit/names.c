// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/names.h"

#include <stdio.h>

#include "core/table.h"
#include "core/text.h"
#include "model/analysis/partition.h"

struct taken {
	const char *name;
	UT_hash_handle hh;
};

/* Upstream appends "-INDEX", and applies no name that is then too long. */
static size_t room_for_names(const struct program *program, const struct dialect *dialect)
{
	size_t threads = 0;

	vec_each(task, &program->tasks)
		threads += task->instances;
	return THREAD_NAME_SIZE -
	       (dialect->numbers_threads ? snprintf(NULL, 0, "-%zu", threads - 1) : 0);
}

/* A name becomes part of a path if the user turns rt-app's logs on, so it keeps no slash. */
static void compose_name(struct task_name *name, size_t room, const char *base, const char *suffix)
{
	text_printable(name->text, room - MIN(strlen(suffix), room - 1), base);
	for (char *slash = name->text; (slash = strchr(slash, '/'));)
		*slash = '_';
	snprintf(name->text + strlen(name->text), sizeof(name->text) - strlen(name->text), "%s",
		 suffix);
}

struct group_label label_group(const struct program *program, const struct file_settings *settings,
			       uint32_t group)
{
	struct group_label label = { "anon" };

	if (settings->anonymize)
		name_add_letters(label.text, group);
	else
		memcpy(label.text, program->groups.at[group].name, sizeof(label.text));
	return label;
}

struct task_name *name_tasks(const struct program *program, const struct file_settings *settings)
{
	const struct task *tasks = program->tasks.at;
	AUTO_FREE uint32_t *tasks_in = NEW(uint32_t, program->groups.len);
	AUTO_FREE uint32_t *next_number = NEW(uint32_t, program->groups.len);
	AUTO_FREE struct taken *entries = NULL;
	size_t room = room_for_names(program, settings->dialect);
	struct taken *table = NULL, *clash;
	struct task_name *names;

	vec_each(task, &program->tasks)
		tasks_in[task->group] += !task->is_starter;
	names = NEW(struct task_name, program->tasks.len);
	entries = NEW(struct taken, program->tasks.len);
	for (size_t i = 0; i < program->tasks.len; i++) {
		uint32_t group = tasks[i].group;
		struct group_label label = label_group(program, settings, group);
		const char *base = label.text, *own = tasks[i].name;
		bool own_is_fuller = !settings->anonymize && strlen(own) > strlen(base) &&
				     strncmp(own, base, strlen(base)) == 0;
		bool numbered = tasks_in[group] > 1 && !own_is_fuller;

		do {
			char suffix[12] = "";

			if (numbered)
				snprintf(suffix, sizeof(suffix), "-%u", next_number[group]++);
			compose_name(&names[i], room, !numbered && tasks_in[group] > 1 ? own : base,
				     suffix);
			HASH_FIND_STR(table, names[i].text, clash);
			numbered = true;
		} while (clash);
		entries[i].name = names[i].text;
		HASH_ADD_KEYPTR(hh, table, entries[i].name, strlen(entries[i].name), &entries[i]);
	}
	HASH_CLEAR(hh, table);
	return names;
}

/*
 * The one group whose name the thread's starts with, at the greatest length; or, if its name was
 * cut to make room for a number, that starts with what is left.
 */
uint32_t group_of_task_name(const struct grouping *grouping, const char *name)
{
	size_t stem = name_stem_length(name), best_length = 0;
	bool was_cut = strlen(name) >= THREAD_NAME_SIZE - 3;
	uint32_t best = NONE;

	for (uint32_t i = 0; i < grouping->groups.len; i++) {
		const char *own = grouping->groups.at[i].name;
		size_t length = 0;

		while (own[length] && (own[length] == '/' ? '_' : own[length]) == name[length])
			length++;
		if (length < MAX(stem, best_length) || (own[length] && !was_cut))
			continue;
		best = length > best_length ? i : NONE;
		best_length = length;
	}
	return best;
}

char *describe_task(const struct program *program, const struct file_settings *settings,
		    const struct task *task)
{
	const struct program_group *group = &program->groups.at[task->group];
	AUTO_VEC index_vec receivers = { 0 };
	struct text_buffer about;
	bool receives = false;

	if (task->is_idle)
		return must_strdup("idle: waits for good");
	if (task->is_starter)
		return must_strdup(
			"no thread of the program: fills the queues, which start empty, and ends");
	if (task > program->tasks.at && task[-1].group == task->group && !task[-1].is_idle)
		return must_printf("another %s", label_group(program, settings, task->group).text);
	task_each_step(step, task) {
		const struct queue *queue =
			step->kind == STEP_SEND ? &program->queues.at[step->target] : NULL;

		receives |= step->kind == STEP_RECEIVE && step->begins_visit;
		if (queue && !queue->is_credit &&
		    !indices_hold(&receivers, program->tasks.at[queue->task].group))
			vec_push(&receivers, program->tasks.at[queue->task].group);
	}
	text_buffer_open(&about);
	fprintf(about.out, "%s: works %s %s%s%s",
		group->is_neighbour ? "a neighbour, and no part of the program"
				    : role_name(group->role),
		text_duration(ratio(task_sum(task, STEP_RUN), task_count_visits(task))).text,
		receives		    ? "a message"
		: task_has(task, STEP_TICK) ? "at each tick of its clock"
					    : "at a time",
		task_has(task, STEP_SLEEP) || task_has(task, STEP_IO) ? ", sleeps" : "",
		task_has(task, STEP_PACE) ? ", at its clients' pace" : "");
	for (size_t i = 0; i < MIN(receivers.len, 3); i++)
		fprintf(about.out, "%s%s", i ? " and " : ", sends to ",
			label_group(program, settings, receivers.at[i]).text);
	return text_buffer_take(&about);
}
