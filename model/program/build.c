// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/build.h"

#include <math.h>

#include "model/params.h"
#include "model/program/cpu_groups.h"
#include "model/program/from_messages.h"
#include "model/program/from_wakeups.h"

static struct host describe_host(const struct timeline *timeline)
{
	const struct summary *summary = &timeline->workload->summary;
	double all_ns = (double)timeline->cpus * span_length(summary->span);
	double idle_ns = fmax(all_ns - summary->run_ns, LEAST_IDLE_SHARE * all_ns);

	return (struct host){ .cpus = timeline->cpus,
			      .online_cpus = summary->trace->machine.online_cpus,
			      .idle_exit_ns = timeline->idle_exit_ns,
			      .idle_share = ratio(idle_ns, all_ns),
			      .idle_ns = ratio(idle_ns, summary->activations),
			      .cost_scale = 1 };
}

/* Marks tell a closed loop's latency only if a thread has one unit under way at a time. */
static struct program_unit describe_unit(const struct workload *workload)
{
	const struct unit_of_work *unit = &workload->unit;

	return (struct program_unit){ .loop = unit->loop,
				      .name = unit->name,
				      .per_s = unit->per_s,
				      .has_latency = unit->loop == LOOP_OPEN ||
						     unit->evidence == UNIT_BY_WAKEUPS,
				      .is_periodic = unit->is_periodic,
				      .has_outside_client = unit_has_outside_client(unit) };
}

static void add_idle_task(struct component *component, const struct workload *workload,
			  uint32_t thread, uint32_t instances)
{
	struct task *task = component_add_task(component, task_for_thread(workload, thread));
	struct phase *phase = vec_push(&task->phases, { .repeats = 1 });

	task->instances = instances;
	vec_push(&phase->steps, { .kind = STEP_RECEIVE, .target = component->tasks.len - 1 });
}

static void add_idle_threads(struct program *program, const struct sampled_trace *sampled)
{
	const struct workload *workload = sampled->timeline.workload;
	struct component idle = { .is_idle = true, .plays_once = sampled->options.exact };

	vec_each(group, &workload->grouping.groups) {
		if (group->role != ROLE_IDLE)
			continue;
		if (group->threads.len > MOST_IDLE_TASKS ||
		    sampled->options.keep_whole[group - workload->grouping.groups.at]) {
			add_idle_task(&idle, workload, group->threads.at[0], group->threads.len);
			continue;
		}
		vec_each(id, &group->threads)
			add_idle_task(&idle, workload, *id, 1);
	}
	if (idle.tasks.len)
		vec_push(&program->components, idle);
}

static void weigh_omissions(struct program *program, const struct workload *workload)
{
	AUTO_FREE bool *has_task = NEW(bool, workload->trace.threads.len);
	AUTO_FREE uint32_t *tasks_in = NEW(uint32_t, program->groups.len);
	AUTO_FREE bool *is_pooled = NEW(bool, program->groups.len);
	double left_ns = 0, transient_ns = 0;

	program_each_task(task, program) {
		has_task[task->thread] = task_has(task, STEP_RUN);
		tasks_in[task->group] += has_task[task->thread];
		is_pooled[task->group] |= task->is_pool || component_->cohort.threads;
	}
	vec_each(group, &workload->grouping.groups) {
		/* The tasks of one rate class are given the work of all its threads. */
		size_t number = group - workload->grouping.groups.at;
		bool is_covered =
			is_pooled[number] || (group_is_one_rate_class(group) && tasks_in[number]);

		transient_ns += group->transient ? group->totals.run_ns : 0;
		vec_each(id, &group->threads)
			left_ns += is_covered || has_task[*id]
					   ? 0
					   : workload->summary.threads.at[*id].run_ns;
	}
	program->left_out_share = ratio(left_ns, workload->summary.run_ns);
	program->transient_share = ratio(transient_ns, workload->summary.run_ns);
}

static void find_mechanisms(struct program *program, const struct grouping *grouping)
{
	AUTO_FREE uint64_t *most = NEW(uint64_t, grouping->groups.len);

	vec_each(link, &grouping->links) {
		for (enum via via = VIA_FUTEX; via <= VIA_POLL; via++) {
			if (link->by_via[via] > most[link->to] && link->kind != LINK_LOCK) {
				most[link->to] = link->by_via[via];
				program->groups.at[link->to].woken_via = via;
			}
		}
	}
}

/* A file must not show a pid, so processes are counted. */
static void number_processes(struct program *program, const struct workload *workload)
{
	const struct thread *threads = workload->trace.threads.at;
	AUTO_VEC index_vec tgids = { 0 };

	vec_each(group, &workload->grouping.groups) {
		uint32_t tgid = threads[group->threads.at[0]].tgid, number = 0;
		bool is_one_process = true;

		vec_each(id, &group->threads)
			is_one_process &= threads[*id].tgid == tgid;
		while (number < tgids.len && tgids.at[number] != tgid)
			number++;
		if (number == tgids.len)
			vec_push(&tgids, tgid);
		program->groups.at[group - workload->grouping.groups.at].process =
			is_one_process ? number : NONE;
	}
}

static bool is_handed_work(const struct group *group)
{
	const struct thread_summary *totals = &group->totals;
	uint64_t handed =
		totals->by_cause[CAUSE_PEER] - totals->lock_waits + totals->by_cause[CAUSE_OUTSIDE];

	return group->transient || group->role == ROLE_CONSUMER || group->role == ROLE_STAGE ||
	       group->role == ROLE_SERVER ||
	       (group->role != ROLE_CLIENT && 2 * handed > totals->activations);
}

void program_build(struct program *program, const struct sampled_trace *sampled,
		   const size_t *shares)
{
	const struct workload *workload = sampled->timeline.workload;

	*program = (struct program){ .unit = describe_unit(workload),
				     .host = describe_host(&sampled->timeline),
				     .traced_ns = span_length(workload->summary.span) };
	vec_each(group, &workload->grouping.groups) {
		struct program_group *own =
			vec_push(&program->groups, { .role = group->role,
						     .transient = group->transient,
						     .is_handed_work = is_handed_work(group),
						     .polls = 2 * group->totals.polled_waits >
							      group->totals.by_cause[CAUSE_PEER] });

		memcpy(own->name, group->name, sizeof(own->name));
		vec_each(id, &group->threads)
			vec_push(&own->affinities,
				 must_strdup(workload->trace.threads.at[*id].affinity));
	}
	find_mechanisms(program, &workload->grouping);
	number_processes(program, workload);
	find_cpu_groups(program, workload);
	for (size_t i = 0; i < sampled->indexes.len; i++) {
		const struct wakeup_index *index = &sampled->indexes.at[i];
		struct component *component =
			vec_push(&program->components, (struct component){ 0 });

		if (index->component.by_messages)
			program->unit.has_latency =
				component_from_messages(component, index, shares[i]);
		else
			component_from_wakeups(component, index, shares[i], &sampled->options);
	}
	add_idle_threads(program, sampled);
	weigh_omissions(program, workload);
}
