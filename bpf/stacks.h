// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "bpf/state.h"

/* A token for the current thread's user stack, or 0. */
static __always_inline __u32 capture_stack(struct thread_state *state, struct pt_regs *regs)
{
	return 0;
}
