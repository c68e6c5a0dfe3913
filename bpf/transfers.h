// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reports each system call that moved data over a channel. The tracer attaches this only for the
 * length of a sample, and opens the sample by setting globals.transfer_count to 0.
 */
#pragma once

#include "bpf/calls.h"
#include "bpf/channels.h"

/* Beyond these, the messages of sendmmsg() and recvmmsg() are taken to be of the mean size. */
#define MESSAGES_MEASURED 16

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 256 << 10);
} transfers SEC(".maps");

_Static_assert((sizeof(struct transfer_event) + BPF_RINGBUF_HDR_SZ) * TRANSFERS_PER_SAMPLE <
		       256 << 10,
	       "the ring holds a whole sample");

/* A negative descriptor is an unused one. */
struct call_ends {
	int source_fd, destination_fd;
	bool counts_messages; /* its result is a number of struct mmsghdr, not of bytes */
};

static __always_inline bool decode_call(struct pt_regs *regs, struct call_ends *call)
{
	int number = READ(regs, SYSCALL_NUMBER), fd = READ(regs, SYSCALL_ARG1);

	*call = (struct call_ends){ -1, -1, number == NR_SENDMMSG || number == NR_RECVMMSG };
	/* clang-format off */
	switch (number) {
	CASE_READ:
		call->source_fd = fd;
		return true;
	case NR_RECVFROM: case NR_RECVMMSG:
		call->source_fd = fd;
		return !(READ(regs, SYSCALL_ARG4) & (MSG_PEEK | MSG_ERRQUEUE));
	case NR_RECVMSG:
		call->source_fd = fd;
		return !(READ(regs, SYSCALL_ARG3) & (MSG_PEEK | MSG_ERRQUEUE));
	CASE_WRITE: case NR_SENDMMSG:
		call->destination_fd = fd;
		return true;
	case NR_SPLICE:
		call->source_fd = fd;
		call->destination_fd = READ(regs, SYSCALL_ARG3);
		return true;
	default:
		return false;
	}
	/* clang-format on */
}

static __always_inline __u64 message_bytes(const void *headers, __u64 count)
{
	__u64 bytes = 0, measured;

	for (measured = 0; measured < MESSAGES_MEASURED && measured < count; measured++) {
		__u32 length;

		bpf_probe_read_user(&length, sizeof(length),
				    headers + measured * MMSGHDR_SIZE + MMSGHDR_LENGTH_OFFSET);
		bytes += length;
	}
	return bytes * count / measured;
}

/* Only the sample's last transfer wakes the tracer. */
static __noinline void report_transfer(struct task_struct *task, int fd,
				       struct transfer_event *event)
{
	struct file *file = task_file(task, fd);
	struct transfer_event *record;
	__u64 position;

	if (!file || !identify_channel(file, event))
		return;
	position = __sync_fetch_and_add(&globals.transfer_count, 1);
	if (position >= TRANSFERS_PER_SAMPLE)
		return;
	event->is_last = position == TRANSFERS_PER_SAMPLE - 1;
	record = bpf_ringbuf_reserve(&transfers, sizeof(*record), 0);
	if (!record)
		return;
	*record = *event;
	/* After the reservation, for which the CPUs contend. */
	if (position % TRANSFER_TIMING_INTERVAL == TRANSFER_TIMING_INTERVAL - 1)
		record->timed_ns = bpf_ktime_get_ns() - event->time_ns;
	bpf_ringbuf_submit(record, event->is_last ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

SEC("raw_tp/sys_exit")
int on_transfer(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = bpf_get_current_task_btf();
	__s64 result = context->args[1];
	struct transfer_event event;
	struct thread_state *state;
	struct call_ends call;
	__u64 now;

	if (result <= 0 || globals.transfer_count >= TRANSFERS_PER_SAMPLE)
		return 0;
	state = traced(task);
	if (!state || in_compat_call(task) || !decode_call(user_registers(task), &call))
		return 0;
	now = bpf_ktime_get_ns();
	if (call.counts_messages)
		result = message_bytes((void *)READ(user_registers(task), SYSCALL_ARG2), result);
	for (int is_send = 0; is_send < 2; is_send++) {
		int fd = is_send ? call.destination_fd : call.source_fd;

		if (fd < 0)
			continue;
		__builtin_memset(&event, 0, sizeof(event));
		event.time_ns = now;
		event.thread = state->id;
		event.bytes = result;
		event.is_send = is_send;
		report_transfer(task, fd, &event);
	}
	return 0;
}
