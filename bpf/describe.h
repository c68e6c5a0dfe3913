// SPDX-License-Identifier: GPL-2.0-or-later
/* Sends a thread's name and settings, whenever they are found to have changed. */
#pragma once

#include "bpf/hash.h"
#include "bpf/state.h"

static __always_inline void read_scheduling(struct task_struct *task, struct attributes *out)
{
	out->policy = READ(task, policy);
	if (out->policy == SCHED_DEADLINE) {
		out->runtime_ns = READ(task, dl.dl_runtime);
		out->deadline_ns = READ(task, dl.dl_deadline);
		out->period_ns = READ(task, dl.dl_period);
	} else if (out->policy == SCHED_FIFO || out->policy == SCHED_RR) {
		out->priority = READ(task, rt_priority);
	} else {
		out->priority = READ(task, static_prio) - NICE_0_PRIORITY;
		out->runtime_ns = task_custom_slice(task);
	}
	out->util_min = task_clamp(task, 0, 0);
	out->util_max = task_clamp(task, 1, SCHED_CAPACITY_SCALE);
}

static __always_inline void read_placement(struct task_struct *task, struct attributes *out)
{
	struct cgroup *cgroup = task_cgroup(task);
	__u32 size = bpf_core_field_size(task->cpus_mask);

	if (size > sizeof(out->affinity))
		size = sizeof(out->affinity);
	bpf_core_read(out->affinity, size, &task->cpus_mask);
	if (cgroup)
		out->cgroup_id = BPF_CORE_READ(cgroup, kn, id);
	out->cpu_cgroup_id = task_cpu_cgroup_id(task);
}

static __always_inline __u64 fingerprint(const struct attributes *attributes)
{
	typedef __u64 __attribute__((may_alias)) word;
	const word *words = (const word *)attributes;
	__u64 hash = 1;

	for (__u32 i = 0; i < sizeof(*attributes) / sizeof(*words); i++)
		hash = mix(hash, words[i]);
	return hash;
}

/* Cheap enough to read at every switch, since the scheduler has just used these. */
static __always_inline __u32 policy_and_priority(struct task_struct *task)
{
	return READ(task, policy) << 16 | READ(task, rt_priority) << 8 | READ(task, static_prio);
}

/* False if there was no room; the next call then tries again. */
static __noinline bool describe(struct task_struct *task, struct thread_state *state, __u64 now)
{
	struct thread_event event;
	__u64 hash;

	__builtin_memset(&event, 0, sizeof(event));
	bpf_core_read_str(event.attributes.name, COMM_SIZE, &task->comm);
	event.attributes.tid = state->tid;
	event.attributes.tgid = state->tgid;
	read_scheduling(task, &event.attributes);
	read_placement(task, &event.attributes);

	state->described_ns = now;
	state->described_priority = policy_and_priority(task);
	hash = fingerprint(&event.attributes);
	if (hash == state->fingerprint && !state->exited_in_gap)
		return true;
	event.first_ns = state->first_ns;
	event.seen_ns = now;
	event.thread = state->id;
	event.parent = state->parent;
	event.born = state->born;
	event.in_io = state->began_in_io;
	event.new_image = !state->fingerprint;
	event.exited_in_gap = state->exited_in_gap;
	if (bpf_ringbuf_output(&descriptions, &event, sizeof(event), BPF_RB_NO_WAKEUP))
		return false;
	state->fingerprint = hash;
	return true;
}
