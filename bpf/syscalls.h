// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Counts and times system calls. Each thread sums its own in a small table, which it sends when it
 * is full or old, so that most calls touch no shared memory.
 */
#pragma once

#include "bpf/stacks.h"

/* This also keeps a slot's time within 32 bits. */
#define BATCH_NS 20000000

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 8 << 20);
} syscall_batches SEC(".maps");

static __always_inline __u32 call_number(struct task_struct *task, __u32 number)
{
	return in_compat_call(task) ? number | SYSCALL_COMPAT : number;
}

/* A call that is under way is sent as ending now. */
static __noinline void send_batch(struct task_struct *task, struct thread_state *state, __u64 now)
{
	struct syscall_state *calls = &state->syscalls;
	__u64 utime = READ(task, utime), stime = READ(task, stime);
	__u64 size = __builtin_offsetof(struct syscall_batch, slots) +
		     calls->used * sizeof(struct syscall_slot);
	struct syscall_batch batch = {
		.from_ns = calls->from_ns,
		.to_ns = calls->last_ns,
		.long_call_ns = calls->in_call && now > calls->last_ns ? now - calls->last_ns : 0,
		.long_call = calls->slots[calls->current % SYSCALL_SLOTS].number,
		.thread = state->id,
		.cpu_from_ns = calls->sent_ns,
		.cpu_to_ns = now,
		.user_ns = utime - calls->utime,
		.kernel_ns = stime - calls->stime,
	};

	__builtin_memcpy(batch.slots, calls->slots, sizeof(batch.slots));
	/* The verifier must see the bound on the very register that is passed. */
	asm volatile("" : "+r"(size));
	if (size > sizeof(batch) ||
	    bpf_ringbuf_output(&syscall_batches, &batch, size, BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(&globals.lost, 1);
	calls->sent_ns = now;
	calls->utime = utime;
	calls->stime = stime;
	calls->used = 0;
	calls->in_call = false;
}

static __always_inline bool is_due(const struct syscall_state *calls, __u64 now)
{
	return now - calls->from_ns > BATCH_NS ||
	       calls->boundaries != (__u32)globals.boundary_count;
}

static __always_inline __u32 find_slot(const struct syscall_state *calls, __u32 number, __u32 stack)
{
	for (__u32 i = 0; i < SYSCALL_SLOTS; i++) {
		if (i == calls->used ||
		    (calls->slots[i].number == number && calls->slots[i].stack == stack))
			return i;
	}
	return SYSCALL_SLOTS;
}

/* Such a call's time counts from when tracing began. The call itself does not count. */
static __always_inline void adopt_call(struct task_struct *task, struct syscall_state *calls)
{
	__s32 number = READ(user_registers(task), SYSCALL_NUMBER);

	calls->in_call = number >= 0 && !IS_PROBE_CALL(number) &&
			 !(READ(task, flags) & (PF_KTHREAD | PF_IO_WORKER));
	calls->slots[0].number = call_number(task, number);
	calls->unseen = false;
}

SEC("raw_tp/sys_enter")
int enter_syscall(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct syscall_state *calls;
	struct syscall_slot *slot;
	__u32 number, stack = 0, index;
	__u64 now;

	if (!state || globals.closing)
		return 0;
	calls = &state->syscalls;
	number = call_number(task, context->args[1]);
	if (IS_PROBE_CALL(number))
		return 0;
	if (settings.block_stacks)
		stack = capture_stack(state, user_registers(task));
	now = bpf_ktime_get_ns();
	calls->in_call = calls->unseen = false;
	index = find_slot(calls, number, stack);
	if (calls->used && (index == SYSCALL_SLOTS || is_due(calls, now))) {
		send_batch(task, state, now);
		index = 0;
	}
	if (!calls->used) {
		calls->from_ns = now;
		calls->boundaries = globals.boundary_count;
	}
	slot = &calls->slots[index % SYSCALL_SLOTS];
	if (index == calls->used) {
		*slot = (struct syscall_slot){ .number = number, .stack = stack };
		calls->used++;
	}
	slot->count++;
	calls->current = index;
	calls->last_ns = now;
	calls->in_call = true;
	return 0;
}

SEC("raw_tp/sys_exit")
int leave_syscall(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct syscall_state *calls;
	__u64 now;

	if (!state || globals.closing)
		return 0;
	calls = &state->syscalls;
	if (calls->unseen && !state->born)
		adopt_call(task, calls);
	if (!calls->in_call)
		return 0;
	now = bpf_ktime_get_ns();
	if (!calls->used || is_due(calls, now)) {
		send_batch(task, state, now);
		return 0;
	}
	calls->slots[calls->current % SYSCALL_SLOTS].time_ns += now - calls->last_ns;
	calls->last_ns = now;
	calls->in_call = false;
	return 0;
}

SEC("raw_tp/sched_process_exit")
int send_syscalls(void *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);

	if (state && !globals.closing)
		send_batch(task, state, bpf_ktime_get_ns());
	return 0;
}

/* Run once the recording has ended, when the threads no longer touch their tables. */
SEC("iter/task")
int sweep_syscalls(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct thread_state *state = task ? traced(task) : NULL;

	if (!state)
		return 0;
	if (state->syscalls.unseen && !state->born && state->phase == PHASE_BLOCKED)
		adopt_call(task, &state->syscalls);
	send_batch(task, state, globals.end_ns);
	return 0;
}
