// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/from_wakeups.h"

#include "model/program/iteration.h"
#include "model/sample/lock_identity.h"
#include "model/sample/queued_items.h"
#include "model/sample/reshape.h"

typedef VEC(struct excerpt) excerpt_vec;

struct task task_for_thread(const struct workload *workload, uint32_t id)
{
	const struct thread *thread = &workload->trace.threads.at[id];
	struct task task = { .thread = id,
			     .group = workload->grouping.group_of[id],
			     .group_threads = 1,
			     .sched = thread->sched,
			     .affinity = must_strdup(thread->affinity),
			     .is_process = thread->tid == thread->tgid,
			     .instances = 1 };

	memcpy(task.name, thread->name, sizeof(task.name));
	return task;
}

static void add_tasks(struct component *component, const struct wakeup_index *index,
		      const excerpt_vec *excerpts, uint32_t *task_of)
{
	const struct workload *workload = index->timeline->workload;
	AUTO_FREE uint32_t *members = NEW(uint32_t, workload->grouping.groups.len);

	vec_each(id, &index->component.threads) {
		bool is_sampled = false;

		members[workload->grouping.group_of[*id]]++;
		vec_each(excerpt, excerpts)
			is_sampled |= excerpt_find(excerpt, *id) != NULL;
		task_of[*id] = component->tasks.len;
		if (is_sampled)
			component_add_task(component, task_for_thread(workload, *id));
	}
	vec_each(task, &component->tasks)
		task->group_threads = members[task->group];
}

static void add_phases(struct component *component, struct numbering *numbering,
		       const struct excerpt *excerpt, uint64_t repeats)
{
	vec_each(task, &component->tasks) {
		const struct thread_excerpt *thread = excerpt_find(excerpt, task->thread);
		struct phase *phase = vec_push(
			&task->phases,
			{ .repeats = repeats, .plays = repeats, .length_ns = excerpt->length_ns });

		if (!thread)
			continue;
		write_iteration(numbering, thread, &phase->steps);
		phase->tail_ns = excerpt->length_ns - vec_last(&thread->bursts)->end_ns;
	}
	numbering->handoffs_before += excerpt->handoffs;
	component->pass_ns += repeats * excerpt->length_ns;
}

void component_from_wakeups(struct component *component, const struct wakeup_index *index,
			    size_t activations, const struct sampling_options *options)
{
	bool plays_once = options->exact;
	AUTO_FREE uint32_t *task_of = NEW(uint32_t, index->timeline->tracks.len);
	CLEANUP(sample_windows_deinit) window_vec windows = { 0 };
	AUTO_VEC excerpt_vec excerpts = { 0 };
	struct numbering numbering = { .task_of = task_of,
				       .workload = index->timeline->workload,
				       .has_yields = options->has_yields };

	*component =
		(struct component){ .plays_once = plays_once, .cohort = index->component.cohort };
	profile_copy(&component->traced, &index->profile);
	component->segments = choose_windows(index, activations, &windows);
	vec_each(window, &windows) {
		struct excerpt *excerpt = vec_push(&excerpts, { 0 });

		excerpt_init(excerpt, index->timeline, &index->component, window->span);
		tell_locks_apart(excerpt, &index->timeline->workload->trace);
		reshape_excerpt(excerpt, index, window);
		if (!plays_once)
			infer_queued_items(excerpt, index->timeline->workload);
	}
	add_tasks(component, index, &excerpts, task_of);
	for (size_t i = 0; i < excerpts.len; i++) {
		add_phases(component, &numbering, &excerpts.at[i],
			   windows.len == 1 ? 1 : windows.at[i].repeats);
		excerpt_deinit(&excerpts.at[i]);
	}
	vec_each(task, &component->tasks)
		task_pad_iterations(task, plays_once);
	component_count_waits(component);
	component->handoffs = numbering.handoffs_before;
	component->mutexes = numbering.lock_objects.len;
	vec_free(&numbering.lock_objects);
}
