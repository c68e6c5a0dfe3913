// SPDX-License-Identifier: GPL-2.0-or-later
/* Which scheduler a round is played under, where a command may load one with sched_ext. */
#pragma once

#include "core/error.h"

struct sched_ext_state {
	bool is_supported, is_enabled;
	bool is_changing;
	long starts; /* since boot */
	char name[128];
};

struct sched_ext_state sched_ext_now(void);

/* Whether a process or a descendant holds BPF objects, as a scheduler does that is being loaded. */
bool process_uses_bpf(int pid);
