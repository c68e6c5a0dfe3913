// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/irq_context.h"

static bool is_vector(const char *fields, char number)
{
	return strncmp(fields, "vec=", 4) == 0 && fields[4] == number;
}

void irq_context_enter(struct irq_context *irq, enum level level, const char *fields)
{
	enum origin origin = ORIGIN_TIMER;

	/* Arm's timer interrupt goes through irq_handler_entry, as a device's does. */
	if (level == LEVEL_HARDIRQ && !strstr(fields, "timer"))
		origin = ORIGIN_DEVICE;
	/* Vector 1 is TIMER_SOFTIRQ, 3 is NET_RX_SOFTIRQ and 8 is HRTIMER_SOFTIRQ. */
	if (level == LEVEL_SOFTIRQ && !is_vector(fields, '1') && !is_vector(fields, '8'))
		origin = is_vector(fields, '3') ? ORIGIN_SOFTIRQ : ORIGIN_DEVICE;
	irq->origins[level] = origin;
}

void irq_context_leave(struct irq_context *irq, enum level level)
{
	irq->origins[level] = ORIGIN_UNSEEN;
	irq->has_exits[level] = true;
}

void irq_context_leave_all(struct irq_context *irq)
{
	memset(irq->origins, ORIGIN_UNSEEN, sizeof(irq->origins));
}

/* An entry says nothing of later lines unless exits are recorded too. */
static enum origin origin_at(const struct irq_context *irq, enum level level)
{
	return irq->has_exits[level] ? irq->origins[level] : ORIGIN_UNSEEN;
}

enum origin irq_context_origin(const struct irq_context *irq, const struct line_prefix *prefix)
{
	enum origin timer = origin_at(irq, LEVEL_TIMER), hard = origin_at(irq, LEVEL_HARDIRQ);
	enum origin soft = origin_at(irq, LEVEL_SOFTIRQ);

	switch (prefix->context) {
	case '\0':
		return timer ?: hard ?: soft ?: ORIGIN_UNKNOWN;
	case '.':
		return ORIGIN_TASK;
	case 's':
		return timer ?: soft ?: ORIGIN_SOFTIRQ;
	default:
		return timer ?: hard ?: irq->has_exits[LEVEL_TIMER] ? ORIGIN_DEVICE : ORIGIN_HARDIRQ;
	}
}
