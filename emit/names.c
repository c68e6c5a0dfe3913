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

	program_each_task(task, program)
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
	AUTO_VEC VEC(const struct task *) tasks = { 0 };
	AUTO_FREE uint32_t *tasks_in = NEW(uint32_t, program->groups.len);
	AUTO_FREE uint32_t *next_number = NEW(uint32_t, program->groups.len);
	AUTO_FREE struct taken *entries = NULL;
	size_t room = room_for_names(program, settings->dialect);
	struct taken *table = NULL, *clash;
	struct task_name *names;

	program_each_task(task, program) {
		vec_push(&tasks, task);
		tasks_in[task->group]++;
	}
	names = NEW(struct task_name, tasks.len);
	entries = NEW(struct taken, tasks.len);
	for (size_t i = 0; i < tasks.len; i++) {
		uint32_t group = tasks.at[i]->group;
		struct group_label label = label_group(program, settings, group);
		const char *base = label.text, *own = tasks.at[i]->name;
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
