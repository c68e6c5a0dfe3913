// SPDX-License-Identifier: GPL-2.0-or-later
/* Times the signals of --on-signal as they are sent: the tracer may not run until much later. */
#pragma once

#include "bpf/targets.h"

/* The receiver's signal lock is held, so two of these never race. */
SEC("raw_tp/signal_generate")
int on_signal(struct bpf_raw_tracepoint_args *context)
{
	__u64 count = globals.boundary_count;

	if ((int)context->args[0] != (count % 2 ? SIGUSR2 : SIGUSR1) ||
	    !is_tracer((struct task_struct *)context->args[2]))
		return 0;
	globals.boundaries[count % BOUNDARY_SLOTS] = bpf_ktime_get_ns();
	store_release(&globals.boundary_count, count + 1);
	return 0;
}
