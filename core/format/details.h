// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Running totals: of the samples of locks, and of what --syscalls, --stacks and --memory record,
 * with its backtraces. The enums' values are part of the format.
 */
#pragma once

#include "core/format/trace.h"

enum {
	LABEL_SIZE = 48,
	TALLY_AMOUNTS = 4,
	LARGEST_ALLOCATIONS = 10, /* recorded of each period, and reported of any span */
	STACK_MAX_DEPTH = 128,	  /* in locations */
	LOCATION_MAX_FRAMES = 64,
	TRACE_MAX_LOCATIONS = 1 << 22,
	TRACE_MAX_STACKS = 1 << 22,
};

/* What is unknown is empty or 0, never NULL. */
struct frame {
	char *function; /* demangled */
	char *file;
	uint32_t line;
};

/* An address in a binary. It may be recorded twice: at once, and again when it has its names. */
struct location {
	uint32_t id;	 /* counts from 0 */
	char *module;	 /* the path as the traced process saw it; empty outside any mapping */
	uint64_t offset; /* the address that addr2line takes for that file */
	VEC(struct frame) frames; /* innermost first; more than one where calls were inlined */
};

struct stack {
	uint32_t id;	     /* counts from 0 */
	index_vec locations; /* innermost first */
};

/* Both by id. An id that was never recorded has a NULL module, or no locations. */
struct backtraces {
	VEC(struct location) locations;
	VEC(struct stack) stacks;
	size_t bytes; /* about how much memory they have taken */
};

/* After each, the fields of the key and the amounts that it uses. */
enum tally_kind {
	TALLY_SYSCALL,	     /* label; count, time_ns */
	TALLY_SYSCALL_STACK, /* label, stack; count */
	TALLY_CPU,	     /* user_ns, kernel_ns: sampled by the tick, so good only as a ratio */
	TALLY_BLOCK,	     /* stack; count, time_ns */
	TALLY_WAKEUP,	     /* stack, wakee, wakee_stack, via; count. `thread` is the waker */
	TALLY_HEAP,	     /* stack; allocs to free_bytes. A free goes to the allocating stack */
	TALLY_LARGE,	     /* stack; alloc_bytes. One allocation, never merged with another */
	TALLY_SLAB,	     /* label; allocs to free_bytes */
	TALLY_SAMPLE,	     /* address, of a word that it spun on; samples to in_futex */
	TALLY_WATCH,	     /* address; passes to writes. While that word was watched */
	TALLY_KIND_COUNT,
};

/* Unused fields are 0. It has no padding, so it can be hashed as bytes. */
struct tally_key {
	uint32_t kind; /* enum tally_kind */
	uint32_t thread;
	uint32_t stack; /* NONE if it could not be taken */
	uint32_t wakee;
	uint32_t wakee_stack;
	uint32_t via;		/* enum via */
	char label[LABEL_SIZE]; /* a system call or a slab cache; padded with zeroes */
	uint64_t address;
};

/* What one thread did of one thing. A part of the span is taken to hold its share of the amounts.
 */
struct tally {
	struct tally_key key;
	struct span span; /* of no length for one instant */
	union {
		uint64_t amounts[TALLY_AMOUNTS];
		struct {
			uint64_t count, time_ns;
		};
		struct {
			uint64_t user_ns, kernel_ns;
		};
		struct {
			uint64_t allocs, frees, alloc_bytes, free_bytes;
		};
		struct {
			uint64_t samples, spinning, yielding, in_futex;
		};
		/* A pass is an acquisition and its release. The work is without the watch's traps.
		 */
		struct {
			uint64_t passes, hold_ns, work_ns, writes;
		};
	};
};

void location_deinit(struct location *location);
void stack_deinit(struct stack *stack);
void backtraces_deinit(struct backtraces *backtraces);

/* Whether they have reached the limit on their memory, and take no more. */
bool backtraces_are_full(const struct backtraces *backtraces);

/* These take over the record, which replaces any earlier one with its id. */
void backtraces_add_location(struct backtraces *backtraces, struct location *location);
void backtraces_add_stack(struct backtraces *backtraces, struct stack *stack);

/* Multiplies the amounts by a share between 0 and 1, rounding to the nearest. */
void tally_scale(struct tally *tally, double share);

/* Amounts stop at INT64_MAX. */
void tally_add(struct tally *sum, const struct tally *tally);
