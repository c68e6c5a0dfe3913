// SPDX-License-Identifier: GPL-2.0-or-later
/* The maps that both back ends use, and what each must provide. */
#pragma once

#include "bpf/events.h"
#include "bpf/kernel.h"
#include "bpf/memory_events.h"
#include "bpf/stack_events.h"
#include "bpf/syscall_events.h"

char LICENSE[] SEC("license") = "GPL";

const volatile struct settings settings SEC(".rodata.settings");
struct globals globals;

/* The tracer sets the sizes that are left out here. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct cpu_state);
} cpus SEC(".maps");

/* Every CPU's ring of slices, end to end. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct slice_event);
} slices SEC(".maps");

/* Likewise. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct interval_event);
} intervals SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4 << 20);
} descriptions SEC(".maps");

/* The tids or tgids that the user named. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, __u32);
	__type(value, __u8);
} target_ids SEC(".maps");

/*
 * How many traced threads have a pid in each bucket. Reading this inline spares nearly every other
 * thread the call that looks for a state. It is written only at births and exits.
 */
__u32 traced_pids[PID_BUCKETS] SEC(".data.pids");

enum phase {
	PHASE_UNTRACED, /* still being enrolled, or dead */
	PHASE_RUNNING,
	PHASE_RUNNABLE,
	PHASE_BLOCKED,
};

/* A call of do_futex(), and the user registers by which to tell that it is still going on. */
struct futex_entry {
	__u64 address;
	__u64 ip, sp;
	__s32 number;
	__u32 call; /* enum call */
};

struct recent_transfer {
	__u64 time_ns;
	__u64 place; /* its stack pointer and descriptor */
	__u32 call;  /* enum call */
};

struct thread_state {
	__u64 phase; /* enum phase */
	__u32 id;
	bool after_hole;
	bool born;
	bool began_in_io;
	bool throttled; /* when it last became runnable */
	bool exited_in_gap;

	/* Under PREEMPT_RT. */
	bool woken_for_spinlock; /* most lately */
	bool was_net_sender;
	struct interruption interruption; /* the softirq that it was preempted in */

	/* Its latest migration. */
	__u64 moved_ns;
	__u32 moved_from;

	/* Written by wakers. A time of 0 marks an empty one. */
	struct wakeup latest_wakeup;
	struct wakeup earlier_wakeup; /* if two came since it was last seen to block */
	struct recent_transfer transfer;

	/* The slice under way. */
	struct wakeup reason;
	__u64 start_ns;

	/* As of the end of the slice before. */
	__u64 end_ns;
	__u64 clock_ns;
	__u64 switches; /* 0 until the first */
	__u64 voluntary_switches;

	__u64 described_ns;
	__u32 described_priority;
	__u64 fingerprint; /* of the attributes last sent */
	__u64 first_ns;
	__u32 tid, tgid;
	__u32 parent;
	__u32 claimed;
	__u32 kernel_pids[2]; /* its own, and its leader's, which it takes if it calls exec */
#ifndef TYPED_POINTERS
	struct futex_entry futex;
#endif

	__u64 spin_loop; /* where it went on after its latest pause */
	struct stack_state stacks;
	struct heap_state heap;
	struct syscall_state syscalls;
};

static __always_inline struct thread_state *state_find(struct task_struct *task);
static __always_inline struct thread_state *state_create(struct task_struct *task);
static __always_inline void state_delete(struct task_struct *task);
static __always_inline struct pt_regs *user_registers(struct task_struct *task);

static __always_inline struct thread_state *traced(struct task_struct *task)
{
	struct thread_state *state;

	if (!traced_pids[READ(task, pid) & (PID_BUCKETS - 1)])
		return NULL;
	state = state_find(task);
	return state && state->phase != PHASE_UNTRACED ? state : NULL;
}

static __always_inline void count_pids(const struct thread_state *state, int change)
{
	for (int i = 0; i < 2; i++)
		__sync_fetch_and_add(&traced_pids[state->kernel_pids[i] & (PID_BUCKETS - 1)],
				     change);
}

static __always_inline struct cpu_state *this_cpu(void)
{
	__u32 cpu = bpf_get_smp_processor_id();

	return bpf_map_lookup_elem(&cpus, &cpu);
}

static __always_inline void count_run(struct cpu_state *cpu, __u64 began_ns)
{
	if (++cpu->untimed_runs < TIMING_INTERVAL)
		return;
	cpu->untimed_runs = 0;
	cpu->timed_ns += bpf_ktime_get_ns() - began_ns;
}
