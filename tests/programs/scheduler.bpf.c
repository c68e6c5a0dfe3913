// SPDX-License-Identifier: GPL-2.0-or-later
/* A sched_ext scheduler with no policy of its own: the kernel then runs all tasks from one FIFO. */
#include <linux/types.h>

#include <bpf/bpf_helpers.h>

/* libbpf matches the fields to the kernel's by name. */
struct sched_ext_ops {
	void (*running)(void);
	char name[128];
};

char LICENSE[] SEC("license") = "GPL";

/* libbpf loads no scheduler without a program. */
SEC("struct_ops/running")
void running(void)
{
}

SEC(".struct_ops")
struct sched_ext_ops fifo = { .running = running, .name = "wlsynth_fifo" };
