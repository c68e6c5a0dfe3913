// SPDX-License-Identifier: GPL-2.0-or-later
/* Notes who or what is waking a thread, for the slice that follows. */
#pragma once

#include "bpf/calls.h"
#include "bpf/interrupts.h"
#include "bpf/stacks.h"

static __always_inline bool has_signal(struct task_struct *task)
{
	struct signal_struct *process = READ(task, signal);

	return (READ(task, pending.signal.sig[0]) | READ(process, shared_pending.signal.sig[0])) &
	       ~READ(task, blocked.sig[0]);
}

static __always_inline __u8 sleeper_flags(struct task_struct *task)
{
	__u8 flags = 0;

	if ((READ(task, __state) & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD)) == TASK_UNINTERRUPTIBLE)
		flags |= SLEEPER_UNINTERRUPTIBLE;
	else if (has_signal(task))
		flags |= SLEEPER_SIGNALLED;
	if (READ_BIT(task, in_iowait))
		flags |= SLEEPER_IOWAIT;
	if (READ(task, flags) & PF_KTHREAD)
		flags |= SLEEPER_KERNEL_THREAD;
	return flags;
}

/* Every kind of sleep and time-out keeps its timer on the sleeper's kernel stack. */
static __always_inline bool is_on_stack(struct task_struct *task, __u64 address)
{
	return address && address - (__u64)BPF_CORE_READ(task, stack) < globals.registers_offset;
}

static __always_inline enum source interrupt_source(const struct cpu_state *cpu,
						    struct task_struct *sleeper)
{
	const struct interruption *now = &cpu->interruption;

	if (is_on_stack(sleeper, now->hrtimer) || is_on_stack(sleeper, now->wheel_timer))
		return SOURCE_OWN_TIMER;
	if (now->hrtimer || in_softirq(now, HRTIMER_SOFTIRQ))
		return SOURCE_TIMER;
	if (!in_softirq(now, NET_RX_SOFTIRQ))
		return SOURCE_FOREIGN;
	return cpu->net_sender == (__u32)bpf_get_current_pid_tgid() ? SOURCE_LOOPBACK
								    : SOURCE_SENDER;
}

static __always_inline bool needs_waker_call(const struct wakeup *wakeup)
{
	return wakeup->sleeper_call == CALL_POLL || wakeup->sleeper_call == CALL_OTHER ||
	       wakeup->sleeper_call == CALL_TRANSFER || wakeup->sleeper_flags & SLEEPER_SIGNALLED ||
	       (wakeup->sleeper_call == CALL_FUTEX && !wakeup->futex);
}

static __always_inline void look_waker_up(struct wakeup *wakeup)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *waker = traced(task);
	__u64 futex = 0;

	if (!waker || task_handles_interrupts(task)) {
		wakeup->source = wakeup->source == SOURCE_PEER && READ(task, flags) & PF_KTHREAD
					 ? SOURCE_FOREIGN
					 : SOURCE_SENDER;
		return;
	}
	wakeup->waker = waker->id;
	if (settings.block_stacks)
		wakeup->waker_stack = capture_stack(waker, user_registers(task));
	if (needs_waker_call(wakeup))
		wakeup->waker_call = current_call(task, waker, wakeup->time_ns, &futex);
	if (!wakeup->futex)
		wakeup->futex = futex;
}

/* Mostly its id is all that is needed, and the last switch has left that behind. */
static __always_inline void name_waker(const struct cpu_state *cpu, struct wakeup *wakeup)
{
	struct task_struct *task = bpf_get_current_task_btf();

	if (cpu->running_pid && cpu->running_pid == (__u32)READ(task, pid) &&
	    !(READ(task, flags) & PF_KTHREAD) && !settings.block_stacks &&
	    !needs_waker_call(wakeup))
		wakeup->waker = cpu->running_id;
	else
		look_waker_up(wakeup);
}

/*
 * Runs on the waker's CPU, perhaps before the sleeper has left its own, so only a switch-in uses a
 * wake-up up. One that led to no block is overwritten by the one that ends the next block.
 */
static __always_inline void note_wakeup(struct task_struct *task, struct thread_state *state)
{
	struct cpu_state *cpu = this_cpu();
	struct wakeup wakeup = { .waker = NO_THREAD };

	if (!cpu || cpu->closed)
		return;
	if (is_preempt_rt()) {
		state->woken_for_spinlock = READ(task, __state) == TASK_RTLOCK_WAIT;
		if (state->woken_for_spinlock)
			return;
	}
	wakeup.time_ns = bpf_ktime_get_ns();
	wakeup.sleeper_flags = sleeper_flags(task);
	wakeup.sleeper_call = current_call(task, state, wakeup.time_ns, &wakeup.futex);
	wakeup.source = in_task(&cpu->interruption) ? SOURCE_PEER : interrupt_source(cpu, task);
	if (wakeup.source == SOURCE_PEER || wakeup.source == SOURCE_LOOPBACK)
		name_waker(cpu, &wakeup);

	if (state->phase == PHASE_BLOCKED && state->latest_wakeup.time_ns > state->end_ns &&
	    !state->earlier_wakeup.time_ns)
		state->earlier_wakeup = state->latest_wakeup;
	state->latest_wakeup = wakeup;
	note_throttling(task, state);
	count_run(cpu, wakeup.time_ns);
}
