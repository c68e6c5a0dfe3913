// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/names.h"

#include <stdio.h>
#include <uthash.h>

#include "core/text.h"

struct taken {
	const char *name;
	UT_hash_handle hh;
};

/* Upstream appends "-INDEX", and applies no name that is then too long. */
static size_t room_for_names(const struct script *script, enum dialect dialect)
{
	size_t threads = 0;

	vec_each(task, &script->tasks)
		threads += task->instances;
	return THREAD_NAME_SIZE -
	       (dialect == DIALECT_UPSTREAM ? snprintf(NULL, 0, "-%zu", threads - 1) : 0);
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

struct task_name *name_tasks(const struct script *script, const struct grouping *grouping,
			     enum dialect dialect, bool anonymize)
{
	struct task_name *names = NEW(struct task_name, script->tasks.len);
	AUTO_FREE struct taken *entries = NEW(struct taken, script->tasks.len);
	AUTO_FREE uint32_t *tasks_in = NEW(uint32_t, grouping->groups.len);
	AUTO_FREE uint32_t *next_number = NEW(uint32_t, grouping->groups.len);
	size_t room = room_for_names(script, dialect);
	struct taken *table = NULL, *clash;

	vec_each(task, &script->tasks)
		tasks_in[grouping->group_of[task->thread]]++;
	for (size_t i = 0; i < script->tasks.len; i++) {
		uint32_t thread = script->tasks.at[i].thread, group = grouping->group_of[thread];
		const char *base = grouping->groups.at[group].name,
			   *own = grouping->summary->trace->threads.at[thread].name;
		char alias[GROUP_NAME_SIZE] = "anon";
		bool own_is_fuller = !anonymize && strlen(own) > strlen(base) &&
				     strncmp(own, base, strlen(base)) == 0;
		bool numbered = tasks_in[group] > 1 && !own_is_fuller;

		if (anonymize) {
			name_add_letters(alias, group);
			base = alias;
		}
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
