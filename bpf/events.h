// SPDX-License-Identifier: GPL-2.0-or-later
/* What the BPF programs and the tracer share. The kernel reports facts; tracer/ interprets them. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#define NO_THREAD 0xffffffffU

enum {
	COMM_SIZE = 16,
	AFFINITY_WORDS = 16,
	PID_BUCKETS = 1 << 14,
	/* Two cache lines, since CPUs fetch them in pairs. */
	PRIVATE_ALIGNMENT = 128,
	/* One run in this many is timed. A prime, so that every kind of run has its turn. */
	TIMING_INTERVAL = 61,
	BOUNDARY_SLOTS = 1 << 12,
	INTERVAL_SLOTS = 1 << 11, /* for each CPU */
};

enum target_kind {
	TARGET_PROCESSES,
	TARGET_THREADS,
	TARGET_CGROUP,
	TARGET_COMMAND,
};

/* Fixed before loading, so that the verifier removes what is not needed. */
struct settings {
	__u64 cgroup_id;
	__u32 cgroup_hierarchy; /* 0 is v2's */
	__u32 target;		/* enum target_kind */
	__u32 ring_slots;	/* for each CPU; a power of two */
	__u32 max_threads;
	bool children;
	bool syscalls;
	bool stacks;	   /* capture_stack() works */
	bool block_stacks; /* --stacks itself: at blocks, wake-ups and system calls */
	bool memory;
	bool budgeted;
};

/* What made a thread runnable. */
enum source {
	SOURCE_UNSEEN,
	SOURCE_NONE, /* it had not blocked */
	SOURCE_BIRTH,
	SOURCE_PEER,	  /* a traced thread, in task context */
	SOURCE_LOOPBACK,  /* a traced thread, in a network softirq that it raised itself */
	SOURCE_OWN_TIMER, /* a timer on the sleeper's stack: its sleep or time-out */
	SOURCE_TIMER,	  /* any other high-resolution timer */
	SOURCE_SENDER,	  /* the network, or an untraced thread of user space */
	SOURCE_FOREIGN,	  /* any other interrupt, or an untraced thread of the kernel */
};

/* The system call that a thread is in. */
enum call {
	CALL_OTHER,
	CALL_FUTEX,
	CALL_FUTEX_LOCK,
	CALL_PIPE,
	CALL_SOCKET,
	CALL_TRANSFER, /* reads or writes any other kind of file, such as an eventfd */
	CALL_POLL,
	CALL_SIGNAL,
	CALL_SLEEP_UNTIL,
	CALL_CLONE,
};

enum sleeper_flag {
	SLEEPER_UNINTERRUPTIBLE = 1 << 0,
	SLEEPER_IOWAIT = 1 << 1,
	SLEEPER_SIGNALLED = 1 << 2,
	SLEEPER_KERNEL_THREAD = 1 << 3,
};

struct wakeup {
	__u64 time_ns;
	__u64 futex;
	__u32 waker;
	__u8 source;	    /* enum source */
	__u8 sleeper_call;  /* enum call */
	__u8 waker_call;    /* enum call; read only where the sleeper's leaves a doubt */
	__u8 sleeper_flags; /* enum sleeper_flag */
	__u32 waker_stack;  /* a token, or 0 */
	__u32 block_stack;  /* likewise: where the sleeper had blocked */
};

/* How a thread left its CPU. */
enum departure {
	LEFT_RUNNABLE,
	LEFT_YIELDING,
	LEFT_ASLEEP,
	LEFT_FOR_IO,
	LEFT_DEAD,
	LEFT_NOT_YET,
};

/* One cache line. Times are the kernel's monotonic clock. */
struct slice_event {
	struct wakeup wakeup;
	__u64 start_ns;
	__u64 end_ns;
	__u64 clock_ns;
	__u32 thread;
	__u16 cpu;
	__u8 departure; /* enum departure */
	bool after_hole;
};

enum occupant {
	OCCUPANT_TASK,
	OCCUPANT_IDLE,
	OCCUPANT_INTERRUPT,
	OCCUPANT_QUEUED,
	OCCUPANT_THROTTLED,
};

/* See core/format/cpu_intervals.h. Fields that its occupant has no use for are left as they were.
 */
struct interval_event {
	__u64 from_ns, to_ns;
	char name[COMM_SIZE];
	__u32 id;
	__s32 prio;
	__u16 cpu;
	__u8 occupant; /* enum occupant */
	bool still_runnable, is_tracer;
};

/* All that may change in a thread's life. */
struct attributes {
	char name[COMM_SIZE];
	__u32 tid, tgid;
	__u32 policy;
	__s32 priority;
	__u32 util_min, util_max;
	__u64 runtime_ns, deadline_ns, period_ns;
	__u64 cgroup_id, cpu_cgroup_id;
	__u64 affinity[AFFINITY_WORDS];
};

struct thread_event {
	struct attributes attributes;
	__u64 first_ns;
	__u64 seen_ns;
	__u32 thread;
	__u32 parent;
	bool born;
	bool in_io;
	bool new_image; /* its first description, or the first since an exec */
	bool exited_in_gap;
};

/* What has interrupted a CPU's thread. */
struct interruption {
	__u64 hrtimer;	   /* the address of the one that is expiring */
	__u64 wheel_timer; /* likewise */
	__u32 softirq;	   /* its number plus one */
	__u32 hardirq;
};

struct cpu_state {
	__u64 head; /* slices ever put in this CPU's ring */
	__u64 tail; /* slices ever taken out; the only field that the tracer writes */
	__u64 lost;
	__u64 untimed_runs; /* in a row, of the programs at a switch or a wake-up, for a traced
			       thread */
	__u64 timed_ns;	    /* what the timed ones took */
	__u64 intervals;    /* ever put in this CPU's ring */
	__u64 switched_ns, interrupted_ns;
	struct interruption interruption;
	__u32 net_sender; /* the thread that raised the network softirq, or 0 for an interrupt */
	__u32 running_pid,
		running_id; /* of the traced thread that was last switched to; else pid 0 */
	bool closed;	    /* the recording has ended here, or is paused */
} __attribute__((aligned(PRIVATE_ALIGNMENT)));

enum sweep_mode {
	SWEEP_REFRESH, /* count the living, and describe those that changed */
	SWEEP_ENROL,   /* also begin to trace the targets that are not traced yet */
	SWEEP_FINISH,  /* also output a slice for each thread that is waiting for a CPU */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the gap is wanted. */
struct globals {
	/* Set once, by the program `begin`. */
	__u64 origin_ns;
	__u64 registers_offset; /* of a thread's user registers in its kernel stack */
	__u64 pid_namespace;
	__u32 pid_level;
	__u32 tracer_tgid; /* the kernel's number for it */

	/* Rarely written. */
	__u64 boundary_count; /* of the windows: odd while one is open */
	__u64 resumed_ns;     /* what a thread's state says of earlier times is out of date */
	__u64 watched_word;   /* an address in user space */
	bool closing, paused;
	bool has_quotas; /* some traced thread's cgroup has one */

	/* Written at births, exits and sweeps, so kept apart from what every wake-up reads. */
	__u64 end_ns __attribute__((aligned(PRIVATE_ALIGNMENT)));
	__u64 lost;
	__u64 transfer_count; /* in the open sample of hand-offs; TRANSFERS_PER_SAMPLE closes it */
	__u32 enrolled;
	__u32 exited;
	__u32 cgroup_joins;
	__u32 sweep_mode; /* enum sweep_mode */
	__u32 sweep_alive;
	__u32 sweep_deferred;		  /* descriptions that found no room */
	__u64 boundaries[BOUNDARY_SLOTS]; /* a ring of times */
};
