// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/build.h"

#include "model/program/exact.h"
#include "model/program/script.h"

struct error *measure_workload(struct measured_workload *measured, struct workload *workload,
			       const struct what_ifs *what_ifs, double cost_scale)
{
	*measured = (struct measured_workload){ .workload = workload,
						.what_ifs = what_ifs,
						.demands = measure_demands(workload, cost_scale) };
	return sizes_init(&measured->sizes, workload, &measured->demands, what_ifs);
}

void measured_workload_deinit(struct measured_workload *measured)
{
	demands_deinit(&measured->demands);
	sizes_deinit(&measured->sizes);
}

static uint32_t cpu_group_of(const struct trace *trace, const struct group *group)
{
	uint32_t number = trace->threads.at[group->threads.at[0]].sched.cpu_group;

	return number <= trace->cpu_groups.len ? number : 0;
}

/* One that holds every busy thread and has the default settings changes nothing among them. */
static void find_cpu_groups(struct program *program, const struct workload *workload)
{
	const cpu_group_vec *traced = &workload->trace.cpu_groups;
	AUTO_FREE size_t *members = NEW(size_t, traced->len + 1);
	AUTO_FREE uint32_t *kept_as = NEW(uint32_t, traced->len + 1);
	size_t all = 0;

	vec_each(group, &workload->grouping.groups) {
		uint32_t number = cpu_group_of(&workload->trace, group);

		members[number] += group->role != ROLE_IDLE;
		all += number && group->role != ROLE_IDLE;
	}
	for (size_t number = traced->len; number > 0; number--)
		members[traced->at[number - 1].parent] += members[number];
	vec_each(cgroup, traced) {
		struct cpu_group kept = *cgroup;

		if (!cgroup->number)
			continue;
		kept_as[cgroup->number] = kept.parent = kept_as[cgroup->parent];
		if (!members[cgroup->number] ||
		    (members[cgroup->number] == all && cgroup->shares == DEFAULT_SHARES &&
		     !cgroup->quota_ns))
			continue;
		kept_as[cgroup->number] = kept.number = program->cpu_groups.len + 1;
		vec_push(&program->cpu_groups, kept);
	}
	for (size_t i = 0; i < program->groups.len; i++)
		program->groups.at[i].cpu_group =
			kept_as[cpu_group_of(&workload->trace, &workload->grouping.groups.at[i])];
}

static void add_groups(struct program *program, const struct workload *workload)
{
	const struct thread *threads = workload->trace.threads.at;
	AUTO_VEC index_vec processes = { 0 };

	vec_each(group, &workload->grouping.groups) {
		struct program_group *own = vec_push(&program->groups, { .role = group->role });
		uint32_t tgid = threads[group->threads.at[0]].tgid;

		memcpy(own->name, group->name, sizeof(own->name));
		while (own->process < processes.len && processes.at[own->process] != tgid)
			own->process++;
		vec_each(id, &group->threads)
			own->process = threads[*id].tgid == tgid ? own->process : NONE;
		if (own->process == processes.len)
			vec_push(&processes, tgid);
	}
	find_cpu_groups(program, workload);
}

void program_build(struct program *program, const struct measured_workload *measured,
		   struct script_options options, bool is_exact)
{
	struct workload *workload = measured->workload;
	const struct unit_of_work *unit = &workload->unit;
	const struct script_source source = { workload, &measured->demands, &measured->sizes,
					      measured->what_ifs, options };

	*program = (struct program){ .unit = { unit->loop, unit->name, unit->per_s,
					       measured->sizes.clients,
					       unit->think_ns / measured->what_ifs->rate,
					       unit->has_latency, unit->is_periodic },
				     .timer_slack_ns = options.timer_slack_ns,
				     .cpus = measured->sizes.cpus,
				     .online_cpus = workload->trace.machine.online_cpus };
	add_groups(program, workload);
	if (is_exact)
		write_exact(program, workload, &source);
	else
		write_scripts(program, &source);
}
