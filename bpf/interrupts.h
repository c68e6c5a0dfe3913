// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows what has interrupted each CPU, so that a wake-up is not blamed on the thread that an
 * interrupt landed on. The preemption count would tell less, and most kernels hide it from BPF.
 * The tracer attaches these by a table, some to several tracepoints.
 */
#pragma once

#include "bpf/state.h"

#define SETTER(name, field, value)                                                                 \
	SEC("raw_tp")                                                                              \
	int name(struct bpf_raw_tracepoint_args *context)                                          \
	{                                                                                          \
		struct cpu_state *cpu = this_cpu();                                                \
                                                                                                   \
		if (cpu)                                                                           \
			cpu->interruption.field = (value);                                         \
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

static __always_inline bool in_task(const struct interruption *now)
{
	return !(now->hardirq | now->softirq | now->hrtimer);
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
