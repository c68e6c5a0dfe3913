// SPDX-License-Identifier: GPL-2.0-or-later
/* Which system call a thread is in, from the registers that it saved on entering the kernel. */
#pragma once

#include "bpf/state.h"

/* The value of a mutex that has waiters: glibc's, Rust's and Go's. musl's sets this bit instead. */
#define LOCK_CONTENDED 2
#define LOCK_WAITERS 0x80000000
/* A word this near the waiter's stack pointer is one wait's own, as musl's conditions have. */
#define OWN_FRAME_BYTES 512
/* For this long, a descriptor that is used from the same place stays the same kind of file. */
#define TRANSFER_KNOWN_NS 1000000

/* Semaphores and parked threads wait on the waiters' bit alone, or on -1. */
static __always_inline bool is_lock_value(__u32 value)
{
	return value == LOCK_CONTENDED || (value > LOCK_WAITERS && value != ~0U);
}

static __always_inline enum call futex_call(struct pt_regs *regs, __u64 address, __u32 operation,
					    __u32 expected, __u64 timeout)
{
	__u32 command = operation & FUTEX_COMMAND_MASK;

	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
		return CALL_FUTEX_LOCK;
	if ((command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || !is_lock_value(expected) ||
	    timeout)
		return CALL_FUTEX;
	return address - READ(regs, sp) < OWN_FRAME_BYTES ? CALL_FUTEX : CALL_FUTEX_LOCK;
}

/* NULL unless the descriptor is open. */
static __always_inline struct file *task_file(struct task_struct *task, __u32 fd)
{
	struct files_struct *files = READ(task, files);
	struct fdtable *table = READ(files, fdt);
	struct file **slots = READ(table, fd);
	struct file *file;

	if (fd >= READ(table, max_fds) || bpf_probe_read_kernel(&file, sizeof(file), slots + fd))
		return NULL;
	return file;
}

static __always_inline enum call transfer_call(struct task_struct *task, __u32 fd)
{
	struct file *file = task_file(task, fd);

	if (!file)
		return CALL_OTHER;
	switch (BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT) {
	case S_IFIFO:
		return CALL_PIPE;
	case S_IFSOCK:
		return CALL_SOCKET;
	default:
		return CALL_TRANSFER;
	}
}

/* Looking the file up takes three helper calls, which cost as much as the rest of a wake-up. */
static __always_inline enum call recent_transfer_call(struct task_struct *task,
						      struct recent_transfer *recent,
						      struct pt_regs *regs, __u64 now)
{
	__u64 place = READ(regs, sp) ^ READ(regs, SYSCALL_ARG1) << 48;

	if (recent->place != place || now - recent->time_ns > TRANSFER_KNOWN_NS)
		*recent = (struct recent_transfer){ now, place,
						    transfer_call(task, READ(regs, SYSCALL_ARG1)) };
	return recent->call;
}

/* Sets *futex if the call names one. */
static __noinline enum call current_call(struct task_struct *task, struct thread_state *state,
					 __u64 now, __u64 *futex)
{
	struct pt_regs *regs = user_registers(task);
	__s32 number = READ(regs, SYSCALL_NUMBER);

	if (READ(task, flags) & (PF_KTHREAD | PF_IO_WORKER))
		return CALL_OTHER;
#ifndef TYPED_POINTERS
	if (state->futex.number == number && state->futex.sp == READ(regs, sp) &&
	    state->futex.ip == READ(regs, PROGRAM_COUNTER)) {
		*futex = state->futex.address;
		return state->futex.call;
	}
#endif
	if (in_compat_call(task))
		return CALL_OTHER;

	/* clang-format off */
	switch (number) {
	case NR_FUTEX:
		*futex = READ(regs, SYSCALL_ARG1);
		return futex_call(regs, *futex, READ(regs, SYSCALL_ARG2), READ(regs, SYSCALL_ARG3),
				  READ(regs, SYSCALL_ARG4));
	case NR_FUTEX_WAIT: case NR_FUTEX_WAKE:
		*futex = READ(regs, SYSCALL_ARG1);
		return CALL_FUTEX;
	case NR_FUTEX_WAITV: case NR_FUTEX_REQUEUE:
		return CALL_FUTEX;
	case NR_CLOCK_NANOSLEEP:
		return READ(regs, SYSCALL_ARG2) & TIMER_ABSTIME ? CALL_SLEEP_UNTIL : CALL_OTHER;
	CASE_TRANSFER:
		return recent_transfer_call(task, &state->transfer, regs, now);
	CASE_SOCKET:
		return CALL_SOCKET;
	CASE_POLL: case NR_EPOLL_PWAIT2: case NR_IO_URING_ENTER:
		return CALL_POLL;
	CASE_SIGNAL: case NR_PIDFD_SEND_SIGNAL:
		return CALL_SIGNAL;
	CASE_CLONE: case NR_CLONE3:
		return CALL_CLONE;
	default:
		return CALL_OTHER;
	}
	/* clang-format on */
}
