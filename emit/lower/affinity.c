// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/affinity.h"

#include "core/machine.h"

static char *union_of(const struct program_group *group)
{
	AUTO_FREE bool *allowed = NEW(bool, TRACE_MAX_CPUS);
	char *list = must_strdup("");

	vec_each(affinity, &group->affinities) {
		AUTO_VEC index_vec cpus = { 0 };

		cpu_list_parse(*affinity, &cpus);
		if (!cpus.len)
			return list;
		vec_each(cpu, &cpus)
			allowed[*cpu] = true;
	}
	for (uint32_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++) {
		AUTO_FREE char *before = allowed[cpu] ? list : NULL;

		if (before)
			list = must_printf("%s%s%u", before, *before ? "," : "", cpu);
	}
	return list;
}

void assign_affinities(struct component *component, const struct program *program)
{
	AUTO_FREE size_t *assigned = NEW(size_t, program->groups.len);

	vec_each(task, &component->tasks) {
		const struct program_group *group = &program->groups.at[task->group];

		if (!task->is_pool && !component->by_messages)
			continue;
		free(task->affinity);
		task->affinity =
			task->is_pool ? union_of(group)
				      : must_strdup(group->affinities.at[assigned[task->group]++ %
									 group->affinities.len]);
	}
}
