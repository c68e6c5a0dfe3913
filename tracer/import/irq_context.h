// SPDX-License-Identifier: GPL-2.0-or-later
/* Which interrupt a CPU is in, from a line's flags and from any entry and exit events. */
#pragma once

#include "tracer/import/line_prefix.h"

enum level {
	LEVEL_SOFTIRQ,
	LEVEL_HARDIRQ,
	LEVEL_TIMER, /* within either */
	LEVEL_COUNT,
};

/* Of one CPU. All zeroes means in no interrupt. */
struct irq_context {
	uint8_t origins[LEVEL_COUNT]; /* enum origin */
	bool has_exits[LEVEL_COUNT];
};

void irq_context_enter(struct irq_context *irq, enum level level, const char *fields);
void irq_context_leave(struct irq_context *irq, enum level level);

/* No interrupt spans a context switch. */
void irq_context_leave_all(struct irq_context *irq);

enum origin irq_context_origin(const struct irq_context *irq, const struct line_prefix *prefix);
