// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/selection.h"

#include <stdio.h>

#include "core/text.h"

enum {
	LISTED = 10
};

struct ranked {
	int64_t run_ns;
	uint32_t index;
};

static bool is_empty(const struct selection *selection)
{
	return !selection->tgids.len && !selection->tids.len && !selection->name;
}

static bool selects(const struct selection *selection, const struct imported_task *task)
{
	if (is_empty(selection))
		return !task->kernel_thread;
	return indices_hold(&selection->tids, task->info.tid) ||
	       indices_hold(&selection->tgids, task->tgid ?: task->info.tid) ||
	       (selection->name && regexec(selection->name, task->info.name, 0, NULL, 0) == 0);
}

static struct error *check_found(const struct import_options *options,
				 const struct task_table *table, bool processes)
{
	const struct selection *selection = &options->selection;

	vec_each(id, processes ? &selection->tgids : &selection->tids) {
		bool found = false;

		vec_each(task, &table->tasks)
			found |= *id == (processes && task->tgid ? task->tgid : task->info.tid);
		if (!found)
			return error_new(
				"%s has no %s %u; import it with no selection to see its busiest threads",
				options->name, processes ? "process" : "thread", *id);
	}
	return NULL;
}

/* The kernel fills the column from a cache, which lacks the threads that it did not see in time. */
static void warn_of_missing_tgids(const struct import_options *options,
				  const struct task_table *table)
{
	const struct imported_task *example = NULL;
	uint32_t count = 0;

	vec_each(task, &table->tasks) {
		if (task->has_left_cpu && !task->tgid && !task->kernel_thread &&
		    !selects(&options->selection, task)) {
			example = example ?: task;
			count++;
		}
	}
	if (example)
		notify_coded(
			options->notifier, NOTICE_WARNING, ERROR_SELECTION_INCOMPLETE,
			"choosing by process leaves out %u thread%s whose process %s does not tell, such as %u (%s)",
			count, count == 1 ? "" : "s", options->name, example->info.tid,
			example->info.name);
}

/* Of a process that was born in the trace, the births tell every thread. */
static bool all_were_born(const struct selection *selection, const struct task_table *table)
{
	vec_each(tgid, &selection->tgids) {
		uint32_t leader = *tgid < IMPORT_MAX_TID ? task_table_find(table, *tgid) : NONE;

		if (leader == NONE || table->tasks.at[leader].birth != BIRTH_PROCESS)
			return false;
	}
	return true;
}

static struct error *apply(const struct import_options *options, const struct task_table *table,
			   index_vec *ids)
{
	uint32_t count = 0;

	TRY(check_found(options, table, true));
	TRY(check_found(options, table, false));
	if (!all_were_born(&options->selection, table))
		warn_of_missing_tgids(options, table);
	vec_each(task, &table->tasks)
		vec_push(ids, selects(&options->selection, task) ? count++ : NONE);
	if (count)
		return NULL;
	if (is_empty(&options->selection))
		return error_coded(ERROR_SELECTION_INCOMPLETE, "%s has only kernel threads",
				   options->name);
	return error_coded(ERROR_NO_NAME_MATCHES, "no thread's name in %s matches", options->name);
}

/* Whoever recorded in a container knows its ids, and not the host's. */
static index_vec as_on_host(const struct event_log *log, const index_vec *ids)
{
	index_vec host_ids = { 0 };

	vec_each(id, ids)
		vec_push(&host_ids, event_log_mixes_namespaces(log)
					    ? event_log_host_tid(log, *id) ?: *id
					    : *id);
	return host_ids;
}

struct error *selection_apply(const struct import_options *options, const struct event_log *log,
			      const struct task_table *table, index_vec *ids)
{
	AUTO_VEC index_vec tgids = as_on_host(log, &options->selection.tgids);
	AUTO_VEC index_vec tids = as_on_host(log, &options->selection.tids);
	struct import_options on_host = *options;

	on_host.selection.tgids = tgids;
	on_host.selection.tids = tids;
	if (!log->has_tgids && !all_were_born(&on_host.selection, table))
		return error_coded(
			ERROR_NO_TGIDS,
			"%s has no tgid column, or an empty one, so no process can be chosen",
			log->name);
	return apply(&on_host, table, ids);
}

static int compare_ranks(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return COMPARE(b->run_ns, a->run_ns) ?: COMPARE(a->index, b->index);
}

void selection_list_busiest(const struct import_options *options, const struct task_table *table,
			    const struct wakeup_stats *stats, const index_vec *ids)
{
	AUTO_VEC VEC(struct ranked) ranks = { 0 };

	if (!is_empty(&options->selection))
		return;
	for (uint32_t index = 0; index < stats->tasks.len; index++) {
		if (ids->at[index] != NONE)
			vec_push(&ranks, (struct ranked){ stats->tasks.at[index].run_ns, index });
	}
	vec_sort(&ranks, compare_ranks);
	notify_coded(options->notifier, NOTICE_NOTE, ERROR_SELECTION_BROAD,
		     "took every user thread, the busiest of which follow");
	notify(options->notifier, NOTICE_NOTE, "%9s %8s %8s  %s", "RUN", "TGID", "TID", "NAME");
	for (size_t i = 0; i < MIN(ranks.len, LISTED); i++) {
		const struct imported_task *task = &table->tasks.at[ranks.at[i].index];
		char tgid[16] = "-";

		if (task->tgid)
			snprintf(tgid, sizeof(tgid), "%u", task->tgid);
		notify(options->notifier, NOTICE_NOTE, "%9s %8s %8u  %s",
		       text_duration((double)ranks.at[i].run_ns).text, tgid, task->info.tid,
		       task->info.name);
	}
}
