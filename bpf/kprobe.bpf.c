// SPDX-License-Identifier: GPL-2.0-or-later
/* The back end on kprobes. Their arguments are bare addresses, so state lives in a hash map. */
#include "bpf/locks.h"
#include "bpf/memory.h"
#include "bpf/syscalls.h"
#include "bpf/threads.h"
#include "bpf/transfers.h"
#include "bpf/wakeups.h"
#include "bpf/windows.h"

/* Allocated in advance, because the scheduler's locks are held when entries come and go. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1 << 15);
	__type(key, __u64);
	__type(value, struct thread_state);
} states SEC(".maps");

static const struct thread_state blank_state;

static __always_inline struct thread_state *state_find(struct task_struct *task)
{
	__u64 key = (__u64)task;

	return bpf_map_lookup_elem(&states, &key);
}

static __always_inline struct thread_state *state_create(struct task_struct *task)
{
	__u64 key = (__u64)task;

	bpf_map_update_elem(&states, &key, &blank_state, BPF_NOEXIST);
	return state_find(task);
}

static __always_inline void state_delete(struct task_struct *task)
{
	__u64 key = (__u64)task;

	bpf_map_delete_elem(&states, &key);
}

static __always_inline struct pt_regs *user_registers(struct task_struct *task)
{
	return BPF_CORE_READ(task, stack) + globals.registers_offset;
}

/* finish_task_switch(prev), on the next thread's stack and still with interrupts off. */
SEC("kprobe")
int on_switch(struct pt_regs *context)
{
	struct task_struct *prev = (void *)context->FUNCTION_ARG1;
	struct thread_state *leaving = traced(prev);
	bool preempted = leaving && READ(prev, nvcsw) == leaving->voluntary_switches;

	note_switch(prev, leaving, bpf_get_current_task_btf(), preempted);
	return 0;
}

/* try_to_wake_up(task, states), which does nothing unless the task is in one of the states. */
SEC("kprobe")
int on_wakeup(struct pt_regs *context)
{
	struct task_struct *task = (void *)context->FUNCTION_ARG1;
	__u32 wakeable = context->FUNCTION_ARG2;
	struct thread_state *state = traced(task);

	if (state && READ(task, __state) & wakeable)
		note_wakeup(task, state);
	return 0;
}

/*
 * do_futex(address, operation, value, timeout). Sleepers would use up a return probe's slots, so
 * the call counts as going on for as long as the user registers stay the same.
 */
SEC("kprobe")
int on_futex(struct pt_regs *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct pt_regs *regs;

	if (!state)
		return 0;
	regs = user_registers(task);
	state->futex.address = context->FUNCTION_ARG1;
	state->futex.call = futex_call(regs, state->futex.address, context->FUNCTION_ARG2,
				       context->FUNCTION_ARG3, context->FUNCTION_ARG4);
	state->futex.number = READ(regs, SYSCALL_NUMBER);
	state->futex.ip = READ(regs, PROGRAM_COUNTER);
	state->futex.sp = READ(regs, sp);
	return 0;
}

SEC("raw_tp/sched_migrate_task")
int on_migration(struct bpf_raw_tracepoint_args *context)
{
	note_migration((void *)context->args[0]);
	return 0;
}

SEC("raw_tp/task_newtask")
int on_birth(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *child = (void *)context->args[0];
	struct thread_state *stale = state_find(child);

	/* A thread whose exit was missed may have had this address. */
	if (stale && stale->tid != visible_tid(child))
		state_delete(child);
	note_birth(child);
	return 0;
}
