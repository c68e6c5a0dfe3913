// SPDX-License-Identifier: GPL-2.0-or-later
/* Which interrupt a CPU is in, from an event's flags and from any entry and exit events. */
#pragma once

#include "tracer/import/event.h"

/* What an event's own flags say. */
enum flagged_context {
	FLAGGED_NOTHING,
	FLAGGED_TASK,
	FLAGGED_SOFTIRQ,
	FLAGGED_HARDIRQ,
};

/* The kinds that have entry and exit events. Those that may lie within others come first. */
enum interrupt {
	INTERRUPT_HRTIMER,
	INTERRUPT_TICK, /* x86's local timer */
	INTERRUPT_DEVICE,
	INTERRUPT_IPI,
	INTERRUPT_TIMER_WHEEL,
	INTERRUPT_SOFTIRQ,
	INTERRUPT_COUNT,
};

/* Of one CPU. All zeroes means in no interrupt. */
struct irq_context {
	int64_t entered_ns[INTERRUPT_COUNT];
	uint8_t origins[INTERRUPT_COUNT]; /* enum origin */
	bool has_exits[INTERRUPT_COUNT];
};

/* False unless the event of this name is an interrupt's entry or exit. */
bool interrupt_named(const char *name, size_t length, enum interrupt *kind, bool *is_entry);

/* `name` is a device's, and `vector` a softirq's. */
void irq_context_enter(struct irq_context *irq, enum interrupt kind, int64_t time_ns,
		       const char *name, uint32_t vector);
void irq_context_leave(struct irq_context *irq, enum interrupt kind);

/* No interrupt spans a context switch. */
static inline void irq_context_leave_all(struct irq_context *irq)
{
	memset(irq->origins, ORIGIN_UNSEEN, sizeof(irq->origins));
}

/* For a wake-up. */
enum origin irq_context_origin(struct irq_context *irq, enum flagged_context flagged,
			       int64_t time_ns);
