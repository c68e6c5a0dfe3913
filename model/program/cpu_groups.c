// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/program/cpu_groups.h"

static uint32_t cpu_group_of(const struct trace *trace, const struct group *group)
{
	uint32_t number = trace->threads.at[group->threads.at[0]].sched.cpu_group;

	return number <= trace->cpu_groups.len ? number : 0;
}

/* One that holds every busy thread and has the default settings changes nothing among them. */
void find_cpu_groups(struct program *program, const struct workload *workload)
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
