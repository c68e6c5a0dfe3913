// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads one FtraceEvent. There are millions, and protobuf-c takes three times as long over each, so
 * these alone are read straight from the wire.
 */
#pragma once

#include "core/format/bytes.h"
#include "tracer/import/irq_context.h"

enum plain_kind {
	PLAIN_UNUSED,
	PLAIN_EVENT,
	PLAIN_ENTRY,
	PLAIN_EXIT,
	PLAIN_DAMAGED,
};

struct plain_event {
	enum plain_kind kind;
	uint64_t time_ns;
	enum flagged_context flagged;
	struct event event; /* without its time and CPU */

	/* Of an entry or an exit. */
	enum interrupt interrupt;
	char device[64];
	uint32_t vector;
};

/* An interrupt's event that has no message of its own, and a type that the trace declares. */
struct generic_interrupt {
	uint64_t type;
	enum interrupt kind;
	bool is_entry;
};

typedef VEC(struct generic_interrupt) generic_interrupt_vec;

const struct generic_interrupt *find_generic_interrupt(const generic_interrupt_vec *known,
						       uint64_t type);
void read_plain_event(struct cursor in, const generic_interrupt_vec *known,
		      struct plain_event *plain);

/* For both encodings. */
static inline enum flagged_context context_of_flags(uint32_t flags)
{
	enum {
		TRACE_FLAG_HARDIRQ = 0x08,
		TRACE_FLAG_SOFTIRQ = 0x10,
		TRACE_FLAG_NMI = 0x40,
	};

	if (flags & (TRACE_FLAG_HARDIRQ | TRACE_FLAG_NMI))
		return FLAGGED_HARDIRQ;
	return flags & TRACE_FLAG_SOFTIRQ ? FLAGGED_SOFTIRQ : FLAGGED_TASK;
}

static inline uint64_t state_of_number(uint64_t number)
{
	return MIN(number, STATE_LETTER - 1);
}
