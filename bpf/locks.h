// SPDX-License-Identifier: GPL-2.0-or-later
/* Samples what traced threads do, and reports their writes to one watched word. */
#pragma once

#include "bpf/calls.h"
#include "bpf/lock_events.h"

/* The rest of a spin loop, which loads and compares, lies this close behind its pause. */
#define SPIN_LOOP_BYTES 16
/* From a switch to a thread until it has left futex() and taken a mutex again. */
#define RETURN_FROM_FUTEX_NS 20000

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} lock_events SEC(".maps");

#ifdef __TARGET_ARCH_x86
/* Compilers often put the pause aside, with a jump back to the rest of its loop. */
static __always_inline __u64 after_pause(__u64 next)
{
	struct __attribute__((packed)) {
		__u8 opcode;
		__s32 distance;
	} jump;

	bpf_probe_read_user(&jump, sizeof(jump), (void *)next);
	if (jump.opcode == 0xe9)
		return next + 5 + jump.distance;
	return jump.opcode == 0xeb ? next + 2 + (__s8)jump.distance : next;
}
#endif

static __always_inline bool is_in_spin_loop(struct thread_state *state, __u64 ip)
{
#ifdef __TARGET_ARCH_x86
	__u8 code[SPIN_LOOP_BYTES + 2];

	if (ip - state->spin_loop < SPIN_LOOP_BYTES)
		return true;
	bpf_probe_read_user(code, sizeof(code), (void *)(ip - SPIN_LOOP_BYTES));
	for (int i = 0; i <= SPIN_LOOP_BYTES; i++) {
		if (code[i] == 0xf3 && code[i + 1] == 0x90) {
			state->spin_loop = after_pause(ip - SPIN_LOOP_BYTES + i + 2);
			return true;
		}
	}
#else
	const __u32 yield = 0xd503203f, wfe = 0xd503205f, isb = 0xd5033fdf;
	__u32 code[2 * SPIN_LOOP_BYTES / 4];

	bpf_probe_read_user(code, sizeof(code), (void *)(ip - SPIN_LOOP_BYTES));
	for (int i = 0; i < 2 * SPIN_LOOP_BYTES / 4; i++) {
		if (code[i] == yield || code[i] == wfe || code[i] == isb)
			return true;
	}
#endif
	return false;
}

static __always_inline enum activity activity_of(struct task_struct *task,
						 struct thread_state *state, struct pt_regs *regs)
{
	__s32 call = READ(regs, SYSCALL_NUMBER);

	if (READ(task, flags) & (PF_KTHREAD | PF_IO_WORKER))
		return ACTIVITY_WORK;
	if (call < 0)
		return is_in_spin_loop(state, READ(regs, PROGRAM_COUNTER)) ? ACTIVITY_SPIN
									   : ACTIVITY_WORK;
	if (in_compat_call(task))
		return ACTIVITY_WORK;
	return call == NR_SCHED_YIELD ? ACTIVITY_YIELD
	       : call == NR_FUTEX     ? ACTIVITY_FUTEX
				      : ACTIVITY_WORK;
}

static __always_inline void send_spin(const struct lock_event *sample, __u64 loop,
				      struct pt_regs *regs)
{
	struct spin_event *event = bpf_ringbuf_reserve(&lock_events, sizeof(*event), 0);

	if (!event)
		return;
	event->sample = *sample;
	event->loop = loop;
	bpf_probe_read_kernel(event->registers, sizeof(event->registers), regs);
	bpf_probe_read_user(event->code, sizeof(event->code), (void *)(loop - SPIN_CODE_REACH));
	bpf_ringbuf_submit(event, BPF_RB_NO_WAKEUP);
}

/* Returns 1, so that perf counts the event against the limit that ends a watch. */
static __always_inline int send_lock_event(enum lock_event_kind kind)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *state = traced(task);
	struct pt_regs *regs = user_registers(task);
	struct lock_event event;

	if (!state && kind != EVENT_WRITE)
		return 1;
	__builtin_memset(&event, 0, sizeof(event));
	if (kind == EVENT_WRITE)
		bpf_probe_read_user(&event.value, sizeof(event.value),
				    (void *)globals.watched_word);
	else
		event.activity = activity_of(task, state, regs);
	event.time_ns = bpf_ktime_get_ns();
	event.ip = READ(regs, PROGRAM_COUNTER);
	event.thread = state ? state->id : NO_THREAD;
	event.cpu = bpf_get_smp_processor_id();
	event.kind = kind;
	if (state) {
		event.clock_ns = state->clock_ns + event.time_ns - state->start_ns;
		event.was_signalled = state->reason.sleeper_call == CALL_FUTEX &&
				      event.time_ns - state->start_ns < RETURN_FROM_FUTEX_NS;
	}
	if (kind == EVENT_SAMPLE && event.activity == ACTIVITY_SPIN)
		send_spin(&event, state->spin_loop, regs);
	else
		bpf_ringbuf_output(&lock_events, &event, sizeof(event), BPF_RB_NO_WAKEUP);
	return 1;
}

SEC("perf_event")
int on_sample(void *context)
{
	return send_lock_event(EVENT_SAMPLE);
}

SEC("perf_event")
int on_watch_sample(void *context)
{
	return send_lock_event(EVENT_WATCH_SAMPLE);
}

SEC("perf_event")
int on_write(void *context)
{
	return send_lock_event(EVENT_WRITE);
}
