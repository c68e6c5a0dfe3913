// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/records.h"

#include <stdio.h>

enum {
	FLAG_BORN = 1,
	FLAG_IN_IO = 2
};

static int64_t get_time(struct cursor *in)
{
	uint64_t time_ns = get_unsigned(in);

	if (time_ns <= TRACE_MAX_NS)
		return (int64_t)time_ns;
	in->overrun = true;
	return 0;
}

void machine_put(byte_vec *out, const struct machine *machine)
{
	AUTO_VEC byte_vec record = { 0 };

	put_string(&record, machine->source);
	put_string(&record, machine->kernel);
	put_string(&record, machine->arch);
	put_string(&record, machine->cpu_model);
	put_unsigned(&record, machine->online_cpus);
	put_unsigned(&record, machine->capacities.len);
	vec_each(capacity, &machine->capacities)
		put_unsigned(&record, *capacity);
	put_unsigned(&record, machine->captured);
	if (machine->scheduler)
		put_string(&record, machine->scheduler);
	put_blob(out, record.at, record.len);
}

bool machine_get(struct cursor *in, struct machine *machine)
{
	struct cursor record = get_blob(in);
	uint64_t count;

	machine->source = get_string(&record);
	machine->kernel = get_string(&record);
	machine->arch = get_string(&record);
	machine->cpu_model = get_string(&record);
	machine->online_cpus = get_unsigned(&record);
	count = get_unsigned(&record);
	if (count > TRACE_MAX_CPUS || machine->online_cpus > TRACE_MAX_CPUS)
		return false;
	while (count--) {
		uint64_t capacity = get_unsigned(&record);

		vec_push(&machine->capacities, CLAMP(capacity, 1, CAPACITY_FULL));
	}
	machine->captured = cursor_has_more(&record) ? get_unsigned(&record) : 0;
	machine->scheduler = cursor_has_more(&record) ? get_string(&record) : NULL;
	return !record.overrun;
}

void thread_put(byte_vec *out, const struct thread *thread)
{
	AUTO_VEC byte_vec record = { 0 };

	put_unsigned(&record, thread->id);
	put_unsigned(&record, thread->tid);
	put_unsigned(&record, thread->tgid);
	put_unsigned(&record, (uint32_t)(thread->parent + 1));
	put_unsigned(&record, thread->first_ns);
	put_unsigned(&record, thread->since_ns);
	put_unsigned(&record, (thread->born ? FLAG_BORN : 0) | (thread->in_io ? FLAG_IN_IO : 0));
	put_blob(&record, thread->name, strnlen(thread->name, THREAD_NAME_SIZE - 1));
	put_unsigned(&record, thread->sched.policy);
	put_signed(&record, thread->sched.priority);
	put_unsigned(&record, thread->sched.runtime_ns);
	put_unsigned(&record, thread->sched.deadline_ns);
	put_unsigned(&record, thread->sched.period_ns);
	put_unsigned(&record, thread->sched.util_min);
	put_unsigned(&record, thread->sched.util_max);
	put_string(&record, thread->affinity);
	put_string(&record, thread->cgroup);
	put_unsigned(&record, thread->sched.cpu_group);
	put_blob(out, record.at, record.len);
}

bool thread_get(struct cursor *in, struct thread *thread)
{
	struct cursor record = get_blob(in);
	AUTO_FREE char *name = NULL;
	uint64_t flags;

	thread->id = get_unsigned(&record);
	thread->tid = get_unsigned(&record);
	thread->tgid = get_unsigned(&record);
	thread->parent = get_unsigned(&record) - 1;
	thread->first_ns = get_time(&record);
	thread->since_ns = get_time(&record);
	flags = get_unsigned(&record);
	thread->born = flags & FLAG_BORN;
	thread->in_io = flags & FLAG_IN_IO;
	name = get_string(&record);
	snprintf(thread->name, sizeof(thread->name), "%s", name);
	thread->sched.policy = get_unsigned(&record);
	thread->sched.priority = (int32_t)get_signed(&record);
	thread->sched.runtime_ns = get_time(&record);
	thread->sched.deadline_ns = get_time(&record);
	thread->sched.period_ns = get_time(&record);
	thread->sched.util_min = get_unsigned(&record);
	thread->sched.util_max = get_unsigned(&record);
	thread->affinity = get_string(&record);
	thread->cgroup = get_string(&record);
	thread->sched.cpu_group = cursor_has_more(&record) ? get_unsigned(&record) : 0;
	return !record.overrun && thread->id < TRACE_MAX_THREADS;
}

void cpu_group_put(byte_vec *out, const struct cpu_group *group)
{
	AUTO_VEC byte_vec record = { 0 };

	put_unsigned(&record, group->number);
	put_unsigned(&record, group->parent);
	put_unsigned(&record, group->shares);
	put_unsigned(&record, group->quota_ns);
	put_unsigned(&record, group->period_ns);
	put_blob(out, record.at, record.len);
}

bool cpu_group_get(struct cursor *in, struct cpu_group *group)
{
	struct cursor record = get_blob(in);

	group->number = get_unsigned(&record);
	group->parent = get_unsigned(&record);
	group->shares = get_unsigned(&record);
	group->quota_ns = get_time(&record);
	group->period_ns = get_time(&record);
	return !record.overrun && group->parent < group->number &&
	       group->number <= TRACE_MAX_CPU_GROUPS;
}

void loss_put(byte_vec *out, const struct loss *loss)
{
	AUTO_VEC byte_vec record = { 0 };

	put_unsigned(&record, loss->from_ns);
	put_unsigned(&record, loss->to_ns);
	put_unsigned(&record, loss->count);
	put_blob(out, record.at, record.len);
}

bool loss_get(struct cursor *in, struct loss *loss)
{
	struct cursor record = get_blob(in);

	loss->from_ns = get_time(&record);
	loss->to_ns = get_time(&record);
	loss->count = get_unsigned(&record);
	return !record.overrun;
}
