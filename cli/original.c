// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/original.h"

#include <fcntl.h>

#include "cli/terminal.h"
#include "core/text.h"
#include "emit/names.h"
#include "model/analysis/partition.h"

#define ANONYMOUS "anon."

static bool is_anonymous(const struct provenance_tasks *entry)
{
	return text_starts_with(entry->prefix, ANONYMOUS);
}

/* A task's name starts with as much of its group's as fits. */
static bool entry_fits(const struct provenance_tasks *entry, const struct grouping *grouping)
{
	const char *name;

	if (entry->group >= grouping->groups.len)
		return entry->group == NONE;
	name = grouping->groups.at[entry->group].name;
	for (size_t i = 0; !is_anonymous(entry) && name[i] && i < name_stem_length(entry->prefix);
	     i++) {
		if (entry->prefix[i] != (name[i] == '/' ? '_' : name[i]))
			return false;
	}
	return true;
}

static bool tasks_fit(const struct provenance *provenance, const struct grouping *grouping)
{
	vec_each(entry, &provenance->tasks) {
		if (!entry_fits(entry, grouping))
			return false;
	}
	return true;
}

static bool window_fits(const struct provenance *provenance, const struct trace *trace)
{
	return span_length(provenance->window) && provenance->window.to_ns <= trace->duration_ns &&
	       (!provenance->cpus || provenance->cpus == trace->machine.online_cpus);
}

static bool is_span_of(const struct workload *workload, struct span span)
{
	return workload->summary.span.from_ns == (span.from_ns ?: workload->trace.start_up_ns) &&
	       workload->summary.span.to_ns == MIN(span.to_ns, workload->trace.duration_ns);
}

/* An anonymous file's name for a group is none of the trace's. */
static struct network_hints hints_of(const struct provenance *provenance)
{
	struct network_hints hints = { 0 };

	if (*provenance->unit_of && !text_starts_with(provenance->unit_of, ANONYMOUS))
		hints.unit_group = provenance->unit_of;
	if (*provenance->loop)
		hints.loop = strcmp(provenance->loop, loop_name(LOOP_OPEN)) == 0 ? LOOP_OPEN
										 : LOOP_CLOSED;
	return hints;
}

struct error *original_open(struct original *original, const char *path,
			    const struct app_file *file, const struct span *wanted)
{
	struct workload *first = &original->windows[0], *second = &original->windows[1];
	struct span span = wanted ? *wanted : WHOLE_TRACE;

	*original = (struct original){ .compared = first };
	TRY(trace_open(&first->trace, path));
	if (!file || !window_fits(&file->provenance, &first->trace))
		return workload_analyse(first, span, &terminal);
	first->hints = second->hints = hints_of(&file->provenance);
	TRY(workload_analyse(first, file->provenance.window, &terminal));
	if (tasks_fit(&file->provenance, &first->grouping))
		original->provenance_groups = &first->grouping;
	if ((original->provenance_groups && !wanted) || is_span_of(first, span))
		return NULL;
	original->compared = second;
	TRY(trace_open_fd(&second->trace, fcntl(first->trace.fd, F_DUPFD_CLOEXEC, 0),
			  first->trace.name));
	return workload_analyse(second, span, NULL);
}

void original_deinit(struct original *original)
{
	workload_deinit(&original->windows[0]);
	workload_deinit(&original->windows[1]);
}

void original_explain(const struct original *original, const struct app_file *file)
{
	const struct workload *compared = original->compared;
	struct span window = file->provenance.window;

	if (!span_length(window))
		return;
	if (!original->provenance_groups)
		notify(&terminal, NOTICE_NOTE,
		       "%s was not made from %s, so its threads are paired by name and likeness",
		       file->name, compared->trace.name);
	else if (!is_span_of(compared, window))
		notify(&terminal, NOTICE_NOTE,
		       "%s was made from another window of %s: from %.3f s to %.3f s", file->name,
		       compared->trace.name, window.from_ns / 1e9, window.to_ns / 1e9);
	else if (!is_span_of(compared, WHOLE_TRACE))
		notify(&terminal, NOTICE_NOTE,
		       "compared with the window that %s was made from: from %.3f s to %.3f s",
		       file->name, window.from_ns / 1e9, window.to_ns / 1e9);
}

/* Within a trace, a name means the same threads in every window. */
static uint32_t compared_group(const struct original *original,
			       const struct provenance_tasks *entry)
{
	const struct grouping *compared = &original->compared->grouping;

	if (original->provenance_groups == compared)
		return entry->group;
	vec_each(group, &compared->groups) {
		if (strcmp(group->name,
			   original->provenance_groups->groups.at[entry->group].name) == 0)
			return group - compared->groups.at;
	}
	return NONE;
}

/* observe_replay() hands its finder only the grouping, so the rest follows that. */
struct task_finder {
	struct grouping compared;
	const struct original *original;
	const struct provenance *provenance;
	bool is_numbered; /* upstream appends "-INDEX" to a task's key */
};

static struct task_name key_of_thread(const char *name, bool is_numbered)
{
	const char *dash = is_numbered ? strrchr(name, '-') : NULL;
	struct task_name key;

	snprintf(key.text, sizeof(key.text), "%.*s", (int)(dash ? dash - name : THREAD_NAME_SIZE),
		 name);
	return key;
}

/* A key may end in a number itself, so one name cannot tell. */
static bool has_numbered_threads(const struct trace *replay, const struct app_file *file)
{
	json_object *tasks = json_member(file->root, "tasks", json_type_object);
	int64_t lead = 0;

	vec_each(thread, &replay->threads)
		lead += json_object_object_get_ex(tasks, key_of_thread(thread->name, true).text,
						  NULL) -
			json_object_object_get_ex(tasks, thread->name, NULL);
	return lead > 0;
}

static const struct provenance_tasks *entry_of_thread(const struct task_finder *finder,
						      const char *name)
{
	return provenance_find_task(finder->provenance,
				    key_of_thread(name, finder->is_numbered).text);
}

static uint32_t find_played_group(const struct grouping *compared, const char *name)
{
	const struct task_finder *finder = (const struct task_finder *)compared;
	const struct provenance_tasks *entry = entry_of_thread(finder, name);

	if (!entry || !finder->original->provenance_groups)
		return group_of_task_name(compared, name);
	return entry->group == NONE ? NONE : compared_group(finder->original, entry);
}

void original_observe_replay(const struct original *original, const struct app_file *file,
			     struct workload *replay, struct observation *observation,
			     uint32_t *played)
{
	struct task_finder finder = { original->compared->grouping, original, &file->provenance,
				      has_numbered_threads(&replay->trace, file) };

	vec_each(thread, &replay->trace.threads) {
		const struct provenance_tasks *entry = entry_of_thread(&finder, thread->name);
		uint32_t *own = &replay->grouping.group_of[thread->id];

		if (thread->id == 0 || (entry && entry->group == NONE))
			*own = NONE;
		played[thread->id] =
			*own == NONE ? NONE : find_played_group(&finder.compared, thread->name);
	}
	observe_replay(observation, replay, &finder.compared, find_played_group);
}

void original_restore_anonymous_names(const struct original *original, const struct app_file *file,
				      struct observation *observation)
{
	vec_each(entry, &file->provenance.tasks) {
		if (!original->provenance_groups || entry->group == NONE || !is_anonymous(entry))
			continue;
		vec_each(group, &observation->groups) {
			if (strcmp(group->name,
				   original->provenance_groups->groups.at[entry->group].name) == 0)
				text_printable(group->name,
					       MIN(name_stem_length(entry->prefix) + 1,
						   sizeof(group->name)),
					       entry->prefix);
		}
	}
}
