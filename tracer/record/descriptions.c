// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/descriptions.h"

void describer_deinit(struct describer *describer)
{
	cgroup_names_deinit(&describer->cgroups);
	cpu_groups_deinit(&describer->cpu_groups);
}

static bool allows(const __u64 *mask, uint32_t cpu)
{
	return mask[cpu / 64] >> cpu % 64 & 1;
}

/* A list such as "0-3,8", or an empty one for no restriction. The caller frees it. */
static char *affinity_list(const struct describer *describer, const __u64 *mask)
{
	uint32_t count = MIN(describer->possible_cpus, AFFINITY_WORDS * 64), allowed = 0;
	char *list = must_strdup("");

	for (uint32_t cpu = 0; cpu < count; cpu++)
		allowed += allows(mask, cpu);
	if (allowed >= MIN(describer->online_cpus, count))
		return list;
	for (uint32_t cpu = 0; cpu < count; cpu++) {
		uint32_t first = cpu;
		char *before = list;

		if (!allows(mask, cpu))
			continue;
		while (cpu + 1 < count && allows(mask, cpu + 1))
			cpu++;
		list = must_printf(first == cpu ? "%s%s%u" : "%s%s%u-%u", before,
				   *before ? "," : "", first, cpu);
		free(before);
	}
	return list;
}

struct thread describe_thread(struct describer *describer, const struct thread_event *event)
{
	const struct attributes *now = &event->attributes;
	struct thread thread = {
		.id = event->thread,
		.tid = now->tid,
		.tgid = now->tgid,
		.parent = event->parent,
		.first_ns = (int64_t)event->first_ns - describer->origin_ns,
		.since_ns = (int64_t)event->seen_ns - describer->origin_ns,
		.born = event->born,
		.in_io = event->in_io,
		.sched = { .policy = now->policy,
			   .priority = now->priority,
			   .runtime_ns = now->runtime_ns,
			   .deadline_ns = now->deadline_ns,
			   .period_ns = now->period_ns,
			   .util_min = now->util_min,
			   .util_max = now->util_max,
			   .cpu_group =
				   cpu_group_number(&describer->cpu_groups, now->cpu_cgroup_id) },
		.affinity = affinity_list(describer, now->affinity),
		.cgroup = must_strdup(cgroup_path(&describer->cgroups, now->cgroup_id)),
	};

	memcpy(thread.name, now->name, sizeof(thread.name) - 1);
	return thread;
}
