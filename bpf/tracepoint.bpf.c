// SPDX-License-Identifier: GPL-2.0-or-later
/* The back end on BTF tracepoints. Their arguments are typed, so state lives with each task. */
#define TYPED_POINTERS

#include "bpf/locks.h"
#include "bpf/memory.h"
#include "bpf/syscalls.h"
#include "bpf/threads.h"
#include "bpf/transfers.h"
#include "bpf/wakeups.h"
#include "bpf/windows.h"

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread_state);
} states SEC(".maps");

static __always_inline struct thread_state *state_find(struct task_struct *task)
{
	return bpf_task_storage_get(&states, task, NULL, 0);
}

static __always_inline struct thread_state *state_create(struct task_struct *task)
{
	return bpf_task_storage_get(&states, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
}

/* The kernel frees the storage with the task, which is safer than under a run queue's lock. */
static __always_inline void state_delete(struct task_struct *task)
{
}

static __always_inline struct pt_regs *user_registers(struct task_struct *task)
{
	return (struct pt_regs *)bpf_task_pt_regs(task);
}

/* Only the first three arguments, which every kernel has. */
SEC("tp_btf/sched_switch")
int on_switch(__u64 *args)
{
	struct task_struct *prev = (void *)args[1], *next = (void *)args[2];

	note_switch(prev, traced(prev), next, (bool)args[0]);
	return 0;
}

/* Unlike sched_wakeup, this always runs in the waker's context. */
SEC("tp_btf/sched_waking")
int on_wakeup(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread_state *state = traced(task);

	if (state)
		note_wakeup(task, state);
	return 0;
}

SEC("tp_btf/sched_migrate_task")
int on_migration(__u64 *args)
{
	note_migration((void *)args[0]);
	return 0;
}

/* Unlike sched_process_fork, this sees io_uring's workers too. */
SEC("tp_btf/task_newtask")
int on_birth(__u64 *args)
{
	note_birth((void *)args[0]);
	return 0;
}
