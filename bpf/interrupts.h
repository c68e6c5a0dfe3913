// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows what has interrupted each CPU, so that a wake-up is not blamed on the thread that an
 * interrupt landed on. The preemption count would tell less, and most kernels hide it from BPF.
 * The tracer attaches these by a table, some to several tracepoints.
 */
#pragma once

#include "bpf/cpu_intervals.h"

static __always_inline bool in_task(const struct interruption *now)
{
	return !(now->hardirq | now->softirq | now->hrtimer);
}

/* Before the change is made, so that an interrupt which comes meanwhile counts as nested. */
static __always_inline void time_interruption(struct cpu_state *cpu,
					      const struct interruption *next)
{
	__u64 now;

	if (in_task(&cpu->interruption) == in_task(next))
		return;
	now = bpf_ktime_get_ns();
	if (!in_task(next))
		cpu->interrupted_ns = now;
	else if (now - cpu->interrupted_ns >= SHORTEST_INTERRUPT_NS &&
		 begin_interval(cpu, OCCUPANT_INTERRUPT, cpu->interrupted_ns, now))
		commit_interval(cpu);
}

#define SETTER(name, field, value)                                                                 \
	SEC("raw_tp")                                                                              \
	int name(struct bpf_raw_tracepoint_args *context)                                          \
	{                                                                                          \
		struct cpu_state *cpu = this_cpu();                                                \
		struct interruption next;                                                          \
                                                                                                   \
		if (!cpu)                                                                          \
			return 0;                                                                  \
		next = cpu->interruption;                                                          \
		next.field = (value);                                                              \
		time_interruption(cpu, &next);                                                     \
		cpu->interruption.field = next.field;                                              \
		return 0;                                                                          \
	}

SETTER(enter_hardirq, hardirq, true)
SETTER(leave_hardirq, hardirq, false)
SETTER(enter_softirq, softirq, context->args[0] + 1)
SETTER(leave_softirq, softirq, 0)
SETTER(enter_hrtimer, hrtimer, context->args[0])
SETTER(leave_hrtimer, hrtimer, 0)
SETTER(enter_timer, wheel_timer, context->args[0])
SETTER(leave_timer, wheel_timer, 0)

static __always_inline bool in_softirq(const struct interruption *now, __u32 number)
{
	return now->softirq == number + 1 && !now->hardirq && !now->hrtimer;
}

/* A loopback packet is received in a softirq that its sender raised; a device's is not. */
SEC("raw_tp")
int raise_softirq(struct bpf_raw_tracepoint_args *context)
{
	struct cpu_state *cpu;

	if (context->args[0] != NET_RX_SOFTIRQ)
		return 0;
	cpu = this_cpu();
	if (cpu && !in_softirq(&cpu->interruption, NET_RX_SOFTIRQ))
		cpu->net_sender = in_task(&cpu->interruption) ? bpf_get_current_pid_tgid() : 0;
	return 0;
}
