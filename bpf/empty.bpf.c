// SPDX-License-Identifier: GPL-2.0-or-later
/* Programs that do nothing: what `wlsynth bench` measures the bare cost of each kind of probe with.
 */
#include <linux/types.h>

#include <bpf/bpf_helpers.h>

char LICENSE[] SEC("license") = "GPL";

#define EMPTY(section, name)                                                                       \
	SEC(section)                                                                               \
	int name(void *context)                                                                    \
	{                                                                                          \
		return 0;                                                                          \
	}

EMPTY("tp_btf/sched_switch", at_switch)
EMPTY("tp_btf/sched_waking", at_waking)
EMPTY("raw_tp/sys_enter", at_syscall)
EMPTY("uprobe", at_call)

/* These have the names that attach_kprobes() looks for. */
EMPTY("kprobe", on_switch)
EMPTY("kprobe", on_wakeup)
EMPTY("kprobe", on_futex)
