// SPDX-License-Identifier: GPL-2.0-or-later
/* What the program that samples hand-offs and the tracer share. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum {
	TRANSFERS_PER_SAMPLE = 4000,
	/* One transfer in this many is timed. A prime, so that sends and receives both are. */
	TRANSFER_TIMING_INTERVAL = 13,
};

enum file_kind {
	FILE_PIPE,
	FILE_UNIX,
	FILE_TCP,
	FILE_EVENTFD,
};

/* The keys derive from kernel addresses and IP addresses: they must not reach a file unsalted. */
struct transfer_event {
	__u64 time_ns;
	__u64 key;
	__u64 reverse_key; /* 0 unless it is a connected socket */
	__u32 thread;
	__u32 bytes;
	__u32 capacity; /* in pages for a pipe, otherwise in bytes; 0 if unknown */
	__u32 timed_ns; /* what the program took, or 0 if this run was not timed */
	__u8 file_kind; /* enum file_kind */
	bool is_send;
	bool to_server;
	bool is_last; /* it filled the sample */
};
