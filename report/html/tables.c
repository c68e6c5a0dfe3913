// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/html/tables.h"

#include "report/json/rows.h"
#include "report/report.h"

enum {
	MOST_TABLE_BYTES = 1 << 20,
	MOST_ROWS = MOST_TABLE_BYTES / 64, /* no row is shorter */
	MOST_BYTES_IN_ROW = 32 << 10,	   /* of one system call's backtraces */
};

struct ranked_row {
	json_object *row;
	int64_t weight;
	size_t position;
};

static int compare_weights(const void *left, const void *right)
{
	const struct ranked_row *a = left, *b = right;

	return COMPARE(b->weight, a->weight) ?: COMPARE(a->position, b->position);
}

/* Sorts by descending `weight`, and keeps the first rows that fit in `room`, at least one. */
static void trim(json_object *parent, const char *key, const char *weight, size_t room,
		 void (*trim_row)(json_object *row))
{
	json_object *rows = json_object_object_get(parent, key), *kept;
	AUTO_VEC VEC(struct ranked_row) ranking = { 0 };

	if (!rows)
		return;
	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		vec_push(&ranking,
			 { row, json_object_get_int64(json_object_object_get(row, weight)), i });
	}
	vec_sort(&ranking, compare_weights);
	kept = json_object_new_array();
	vec_each(ranked, &ranking) {
		size_t size;

		if (trim_row)
			trim_row(ranked->row);
		size = strlen(json_compact(ranked->row));
		if (size > room && json_object_array_length(kept))
			break;
		room -= MIN(size, room);
		json_add(kept, NULL, json_object_get(ranked->row));
	}
	json_count_omitted(parent, key, ranking.len - json_object_array_length(kept));
	json_add(parent, key, kept);
}

static void trim_callers(json_object *syscall)
{
	trim(syscall, "stacks", "count", MOST_BYTES_IN_ROW, NULL);
}

static void trim_tables(json_object *report)
{
	json_object *memory = json_object_object_get(report, "memory");

	trim(report, "group_edges", "count", MOST_TABLE_BYTES, NULL);
	trim(report, "syscalls", "count", MOST_TABLE_BYTES, trim_callers);
	trim(report, "blocks", "count", MOST_TABLE_BYTES, NULL);
	trim(report, "wakeups", "count", MOST_TABLE_BYTES, NULL);
	trim(memory, "stacks", "alloc_bytes", MOST_TABLE_BYTES, NULL);
	trim(memory, "largest", "bytes", MOST_TABLE_BYTES, NULL);
	trim(memory, "kernel_caches", "alloc_bytes", MOST_TABLE_BYTES, NULL);
}

static void add_totals(json_object *object, const struct group *group,
		       const struct summary *summary, const struct selection *selection)
{
	json_object *threads = json_add_array(object, "threads");
	double sleep_ns = 0, io_ns = 0, preempt_ns = 0, runqueue_ns = 0, stolen_ns = 0;

	vec_each(id, &group->threads) {
		const struct thread_summary *thread = &summary->threads.at[*id];

		sleep_ns += thread->sleep_ns;
		io_ns += thread->io_ns;
		preempt_ns += thread->preempt_ns;
		runqueue_ns += thread->runqueue_ns;
		stolen_ns += thread->stolen_ns;
		if (selection->thread_position[*id] != NONE)
			json_add_int(threads, NULL, *id);
	}
	json_add_int(object, "thread_count", group->threads.len);
	json_add_int(object, "activations", group->totals.activations);
	json_add_int(object, "run_ns", group->totals.run_ns);
	json_add_real(object, "sleep_ns", sleep_ns);
	json_add_real(object, "io_ns", io_ns);
	json_add_real(object, "preempt_ns", preempt_ns);
	json_add_real(object, "runqueue_ns", runqueue_ns);
	json_add_real(object, "stolen_ns", stolen_ns);
}

json_object *trimmed_report(struct workload *workload, const struct selection *selection)
{
	const struct grouping *grouping = &workload->grouping;
	struct report_extent extent = { selection->thread_position, selection->group_position,
					MOST_ROWS };
	json_object *report = report_json_object(workload, &extent);
	json_object *groups = json_object_object_get(report, "groups");

	for (size_t i = 0; i < selection->groups.len; i++)
		add_totals(json_object_array_get_idx(groups, i),
			   &grouping->groups.at[selection->groups.at[i]], grouping->summary,
			   selection);
	json_count_omitted(report, "threads", selection->threads_present - selection->threads.len);
	json_count_omitted(report, "groups", grouping->groups.len - selection->groups.len);
	trim_tables(report);
	return report;
}
