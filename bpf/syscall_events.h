// SPDX-License-Identifier: GPL-2.0-or-later
/* What the system-call programs and the tracer share. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum {
	SYSCALL_SLOTS = 8,
	/* Added to the number of a 32-bit program's call. */
	SYSCALL_COMPAT = 1 << 29,
};

struct syscall_slot {
	__u32 number;
	__u32 stack; /* a token */
	__u32 count;
	__u32 time_ns;
};

/* A thread's calls over a few milliseconds. Only the slots in use are sent. */
struct syscall_batch {
	__u64 from_ns, to_ns; /* of the slots */

	/* A call that outlasted the batch. It began at to_ns, and has been counted. */
	__u64 long_call_ns;
	__u32 long_call;

	__u32 thread;
	__u64 cpu_from_ns, cpu_to_ns;
	__u64 user_ns, kernel_ns;
	struct syscall_slot slots[SYSCALL_SLOTS];
};

struct syscall_state {
	__u64 from_ns; /* of the slots */
	__u64 last_ns; /* the latest entry or exit */
	__u64 sent_ns; /* when the two below were read */
	__u64 utime, stime;
	__u32 boundaries; /* of windows, as of from_ns */
	__u8 used;
	__u8 current; /* the slot of the call under way */
	bool in_call;
	bool unseen; /* it may be in a call that began before it was traced */
	struct syscall_slot slots[SYSCALL_SLOTS];
};
