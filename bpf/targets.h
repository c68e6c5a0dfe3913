// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether a thread is one that the user asked for. Nothing here is on the path of a switch. */
#pragma once

#include "bpf/state.h"

#define MAX_DEPTH 64
#define MAX_HIERARCHIES 32

static __always_inline struct upid *upid_at(struct pid *pid, __u32 level)
{
	return (void *)pid + bpf_core_field_offset(pid->numbers) +
	       (__u64)level * bpf_core_type_size(struct upid);
}

/* A thread's id in the tracer's PID namespace, or 0 if it has none there. */
static __always_inline __u32 visible_tid(struct task_struct *task)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	struct upid *upid = upid_at(pid, globals.pid_level);

	if (BPF_CORE_READ(pid, level) < globals.pid_level ||
	    (__u64)BPF_CORE_READ(upid, ns) != globals.pid_namespace)
		return 0;
	return BPF_CORE_READ(upid, nr);
}

static __always_inline __u32 visible_tgid(struct task_struct *task)
{
	return visible_tid(BPF_CORE_READ(task, group_leader));
}

static __always_inline bool is_tracer(struct task_struct *task)
{
	return (__u32)BPF_CORE_READ(task, tgid) == globals.tracer_tgid;
}

static __always_inline bool is_in_target_hierarchy(struct cgroup *cgroup)
{
	return (__u32)BPF_CORE_READ(cgroup, root, hierarchy_id) == settings.cgroup_hierarchy;
}

static __noinline struct cgroup *cgroup_in_target_hierarchy(struct task_struct *task)
{
	struct list_head *head, *node;

	if (!settings.cgroup_hierarchy || !bpf_core_field_exists(task->cgroups))
		return task_cgroup(task);
	head = (void *)BPF_CORE_READ(task, cgroups) +
	       bpf_core_field_offset(((struct css_set *)0)->cgrp_links);
	node = BPF_CORE_READ(head, next);
	for (int i = 0; i < MAX_HIERARCHIES && node != head; i++) {
		struct cgrp_cset_link *link =
			(void *)node -
			bpf_core_field_offset(((struct cgrp_cset_link *)0)->cgrp_link);
		struct cgroup *cgroup = BPF_CORE_READ(link, cgrp);

		if (is_in_target_hierarchy(cgroup))
			return cgroup;
		node = BPF_CORE_READ(node, next);
	}
	return NULL;
}

/* Each hierarchy numbers its cgroups from 1. */
static __noinline bool is_target_cgroup(struct cgroup *cgroup)
{
	if (!is_in_target_hierarchy(cgroup))
		return false;
	for (int depth = 0; cgroup && depth < MAX_DEPTH; depth++) {
		if (BPF_CORE_READ(cgroup, kn, id) == settings.cgroup_id)
			return true;
		cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
	}
	return false;
}

static __always_inline bool is_in_target_cgroup(struct task_struct *task)
{
	return settings.target == TARGET_CGROUP &&
	       is_target_cgroup(cgroup_in_target_hierarchy(task));
}

static __noinline bool is_named(struct task_struct *task)
{
	__u32 id = settings.target == TARGET_THREADS ? visible_tid(task) : visible_tgid(task);

	return bpf_map_lookup_elem(&target_ids, &id);
}

static __always_inline bool is_target(struct task_struct *task)
{
	if (settings.target == TARGET_CGROUP)
		return is_in_target_cgroup(task);
	for (int depth = 0; depth < MAX_DEPTH && BPF_CORE_READ(task, pid); depth++) {
		if (is_named(task))
			return true;
		if (!settings.children)
			break;
		task = BPF_CORE_READ(task, real_parent);
	}
	return false;
}

/* The tracer runs this once, on itself, before any thread can be enrolled. */
SEC("raw_tp")
int begin(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	volatile __u64 *offset = &globals.registers_offset;
	struct upid *upid;

	globals.pid_level = BPF_CORE_READ(pid, level);
	upid = upid_at(pid, globals.pid_level);
	globals.pid_namespace = (__u64)BPF_CORE_READ(upid, ns);
	globals.tracer_tgid = BPF_CORE_READ(task, tgid);
	/* The verifier allows arithmetic on this pointer only once it has been through memory. */
	*offset = bpf_task_pt_regs(task);
	*offset -= (__u64)BPF_CORE_READ(task, stack);
	globals.origin_ns = bpf_ktime_get_ns();
	return 0;
}
