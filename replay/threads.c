// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/threads.h"

#include <dirent.h>
#include <math.h>

#include "core/file.h"
#include "core/text.h"

char *thread_read_file(const struct live_thread *thread, const char *name)
{
	AUTO_FREE char *path = must_printf("/proc/%d/task/%d/%s", thread->pid, thread->tid, name);

	return file_read_text(path);
}

static void add_process(live_thread_vec *threads, pid_t pid)
{
	AUTO_FREE char *path = must_printf("/proc/%d/task", pid);
	DIR *entries = opendir(path);

	for (struct dirent *entry; entries && (entry = readdir(entries));) {
		struct live_thread thread = { pid, (pid_t)strtol(entry->d_name, NULL, 10) };
		AUTO_FREE char *name = thread.tid > 0 ? thread_read_file(&thread, "comm") : NULL;

		if (name)
			snprintf(vec_push(threads, thread)->name, sizeof(thread.name), "%s", name);
	}
	if (entries)
		closedir(entries);
}

void threads_list(live_thread_vec *threads, pid_t pid, bool descendants)
{
	size_t next = threads->len;

	for (add_process(threads, pid); descendants && next < threads->len; next++) {
		AUTO_FREE char *children = thread_read_file(&threads->at[next], "children");

		for (char *rest = children; rest && (pid = (pid_t)strtol(rest, &rest, 10)) > 0;)
			add_process(threads, pid);
	}
}

static double value_after(const char *text, const char *key)
{
	const char *line = text ? strstr(text, key) : NULL;

	return line && strchr(line, ':') ? strtod(strchr(line, ':') + 1, NULL) : NAN;
}

bool thread_read_usage(const struct live_thread *thread, double totals[USAGE_COUNT])
{
	AUTO_FREE char *times = thread_read_file(thread, "schedstat");
	AUTO_FREE char *sched = thread_read_file(thread, "sched");
	/* Before Linux 6.15 that file needs CONFIG_SCHED_DEBUG. */
	AUTO_FREE char *status = sched ? NULL : thread_read_file(thread, "status");
	char *rest = times;

	if (!times || !(sched || status))
		return false;
	totals[USAGE_RUN] = strtod(rest, &rest);
	totals[USAGE_RUNQUEUE] = strtod(rest, NULL);
	totals[USAGE_LOCKS] = NAN;
	totals[USAGE_BLOCKS] = value_after(sched ?: status,
					   sched ? "\nnr_voluntary_switches" : "\nvoluntary_ctxt");
	totals[USAGE_PREEMPTIONS] = value_after(sched ?: status, sched ? "\nnr_involuntary_switches"
								       : "\nnonvoluntary_ctxt");
	totals[USAGE_MIGRATIONS] = value_after(sched, "\nse.nr_migrations");
	return true;
}

const struct played_task *find_played_task(const played_task_vec *tasks, const char *thread_name)
{
	const struct played_task *longest = NULL;

	vec_each(task, tasks) {
		if (text_starts_with(thread_name, task->prefix) &&
		    (!longest || strlen(task->prefix) > strlen(longest->prefix)))
			longest = task;
	}
	return longest;
}

static bool is_group_or_part(const char *group, const char *name)
{
	return text_starts_with(group, name) &&
	       (!group[strlen(name)] || group[strlen(name)] == '.');
}

bool group_has_thread(const char *name, const played_task_vec *tasks, const char *thread_name)
{
	const struct played_task *own = find_played_task(tasks, thread_name);

	if (!own)
		return !tasks->len &&
		       strncmp(thread_name, name, MIN(strlen(name), THREAD_NAME_SIZE - 1)) == 0;
	vec_each(task, tasks) {
		if (is_group_or_part(task->group, name))
			return is_group_or_part(own->group, name);
	}
	return text_starts_with(own->group, name);
}

struct thread_params params_for_thread(const struct setting *setting, const played_task_vec *tasks,
				       const char *thread_name)
{
	const struct played_task *task = find_played_task(tasks, thread_name);
	struct thread_params params = task ? task->traced : (struct thread_params){ 0 };

	params_merge(&params, &setting->all);
	vec_each(group, &setting->groups) {
		if (group_has_thread(group->name, tasks, thread_name))
			params_merge(&params, &group->params);
	}
	return params;
}
