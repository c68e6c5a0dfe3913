// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the BPF programs and tracer/stacks share. The kernel names a stack by a token, counting from
 * 1, and sends one sample for each token. One stack may have several tokens.
 */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum {
	WALK_MAX_DEPTH = 128,
	MOST_TOKENS = 1 << 24,
	CODE_EPOCHS = 1 << 14,
	/* A copy of a stack is made in aligned pieces, so that none straddles two pages. */
	COPY_PIECE = 1 << 10,
	COPY_MOST = 1 << 16,
};

struct stack_state {
	__u32 blocked_at; /* the token of the thread's latest block */
};

enum anchor {
	ANCHOR_NONE,
	ANCHOR_SP,
	ANCHOR_FP,
	ANCHOR_LINK,
	ANCHOR_CFA,
};

/* A value: a register plus an offset, or the word that is stored at that address. */
struct place {
	__s32 offset;
	__u8 anchor; /* enum anchor */
	bool stored;
};

/* How to find the caller of the code at one address. All zeroes means that it has none. */
struct unwind_rule {
	struct place cfa; /* DWARF's name for the caller's stack pointer */
	struct place return_address;
	struct place frame_pointer;
	bool signal_frame; /* the caller was interrupted, and made no call */
};

/* An image is the code of one process, between two changes to it. */
struct rule_key {
	__u64 image;
	__u64 address;
};

/* The arguments of the program install_rule. */
union rule_entry {
	struct {
		struct rule_key key;
		struct unwind_rule rule;
	};
	__u64 words[6];
};

/* The registers of one frame. */
struct unwinder {
	__u64 address; /* within the call, not after it */
	__u64 sp, fp;
	__u64 link; /* known only in the innermost frame */
	/* A uretprobe has put the first of these on the stack in place of the second. */
	__u64 trampoline, displaced;
};

/* The frames that the kernel had rules for, and a copy of the stack from where they ran out. */
struct stack_sample {
	__u64 time_ns;
	__u64 image;
	__u64 entry_sp;
	__u64 copy_base;
	struct unwinder rest;
	__u32 token;
	__u32 tid, tgid;
	__u32 sleeper; /* its id, if the thread was found asleep; otherwise NO_THREAD */
	__u32 depth;
	bool complete; /* `addresses` reaches the outermost frame */
	__u64 addresses[WALK_MAX_DEPTH];
	__u8 copy[];
};

/* A thread that is blocked when the recording ends. */
struct open_block {
	__u64 since_ns;
	__u32 thread;
	__u32 token;
};
