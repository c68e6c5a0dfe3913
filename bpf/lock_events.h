// SPDX-License-Identifier: GPL-2.0-or-later
/* What the programs that sample spinning and locks share with the tracer. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum {
	/* On each side of the place where a spin loop goes on after its pause. */
	SPIN_CODE_REACH = 64,
	/* The first of struct pt_regs, which on x86-64 are the general ones. */
	SPIN_REGISTERS = 15,
};

enum lock_event_kind {
	EVENT_SAMPLE,	    /* of the slow clock */
	EVENT_WATCH_SAMPLE, /* of the fast one, which runs while a word is watched */
	EVENT_WRITE,	    /* to that word */
};

enum activity {
	ACTIVITY_WORK,
	ACTIVITY_SPIN,
	ACTIVITY_YIELD,
	ACTIVITY_FUTEX,
};

struct lock_event {
	__u64 time_ns;
	__u64 clock_ns; /* the thread's CPU time */
	__u64 ip;
	__u32 thread;
	__s32 value; /* of the word, a microsecond or two after the write */
	__u16 cpu;
	__u8 kind;	    /* enum lock_event_kind */
	__u8 activity;	    /* enum activity */
	bool was_signalled; /* it has only just returned from a futex that is no lock */
};

/* A slow sample that found its thread spinning. */
struct spin_event {
	struct lock_event sample;
	__u64 loop; /* that place */
	__u64 registers[SPIN_REGISTERS];
	__u8 code[2 * SPIN_CODE_REACH];
};
