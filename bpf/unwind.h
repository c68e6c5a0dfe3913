// SPDX-License-Identifier: GPL-2.0-or-later
/* One step from a frame to its caller. The kernel and the tracer take it alike. */
#pragma once

#include "bpf/stack_events.h"

/* Above these bits, arm64 signs return addresses. */
#define USER_ADDRESS_MASK ((1ULL << 48) - 1)

/* BPF has no indirect calls: there it must be a constant, which inlining resolves. */
typedef bool stack_word_reader(void *memory, __u64 address, __u64 *word);

static __always_inline bool evaluate_place(const struct place *place, const struct unwinder *frame,
					   __u64 cfa, stack_word_reader *read_word, void *memory,
					   __u64 *value)
{
	if (place->anchor == ANCHOR_SP)
		*value = frame->sp;
	else if (place->anchor == ANCHOR_FP)
		*value = frame->fp;
	else if (place->anchor == ANCHOR_LINK)
		*value = frame->link;
	else if (place->anchor == ANCHOR_CFA)
		*value = cfa;
	else
		return false;
	*value += place->offset;
	return !place->stored || read_word(memory, *value, value);
}

/* False if there is no caller, or none to be found. */
static __always_inline bool unwind_step(struct unwinder *frame, const struct unwind_rule *rule,
					stack_word_reader *read_word, void *memory)
{
	__u64 cfa, address, fp;

	if (!evaluate_place(&rule->cfa, frame, 0, read_word, memory, &cfa) ||
	    !evaluate_place(&rule->return_address, frame, cfa, read_word, memory, &address))
		return false;
	/* A signal handler may have a stack of its own. */
	if (!address || (cfa < frame->sp && !rule->signal_frame))
		return false;
	if (evaluate_place(&rule->frame_pointer, frame, cfa, read_word, memory, &fp))
		frame->fp = fp;
	address &= USER_ADDRESS_MASK;
	if (address == frame->trampoline) {
		address = frame->displaced;
		frame->trampoline = 0;
	}
	frame->address = address - !rule->signal_frame;
	frame->sp = cfa;
	frame->link = 0;
	return true;
}
