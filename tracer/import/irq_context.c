// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/irq_context.h"

/* Where exits are not recorded, an interrupt is taken to last this long, or until it wakes. */
#define HANDLER_NS (30 * NS_PER_US)

enum {
	TIMER_SOFTIRQ = 1,
	NET_RX_SOFTIRQ = 3,
	HRTIMER_SOFTIRQ = 8,
};

bool interrupt_named(const char *name, size_t length, enum interrupt *kind, bool *is_entry)
{
	static const struct {
		const char *name;
		enum interrupt kind;
	} types[] = {
		{ "softirq", INTERRUPT_SOFTIRQ },
		{ "irq_handler", INTERRUPT_DEVICE },
		{ "hrtimer_expire", INTERRUPT_HRTIMER },
		{ "timer_expire", INTERRUPT_TIMER_WHEEL },
		{ "local_timer", INTERRUPT_TICK },
		{ "call_function", INTERRUPT_IPI },
		{ "call_function_single", INTERRUPT_IPI },
		{ "irq_work", INTERRUPT_IPI },
		{ "ipi", INTERRUPT_IPI },
	};
	const char *suffix = memrchr(name, '_', length);
	size_t stem = suffix ? (size_t)(suffix - name) : 0;

	*is_entry = length - stem == strlen("_entry") &&
		    memcmp(name + stem, "_entry", length - stem) == 0;
	if (!*is_entry &&
	    (length - stem != strlen("_exit") || memcmp(name + stem, "_exit", length - stem) != 0))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		*kind = types[i].kind;
		if (strlen(types[i].name) == stem && memcmp(name, types[i].name, stem) == 0)
			return true;
	}
	return false;
}

static enum origin origin_of(enum interrupt kind, const char *name, uint32_t vector)
{
	switch (kind) {
	case INTERRUPT_DEVICE:
		/* Arm's timer interrupt goes through irq_handler_entry, as a device's does. */
		return strstr(name, "timer") ? ORIGIN_TIMER : ORIGIN_DEVICE;
	case INTERRUPT_IPI:
		return ORIGIN_DEVICE;
	case INTERRUPT_SOFTIRQ:
		if (vector == TIMER_SOFTIRQ || vector == HRTIMER_SOFTIRQ)
			return ORIGIN_TIMER;
		return vector == NET_RX_SOFTIRQ ? ORIGIN_SOFTIRQ : ORIGIN_DEVICE;
	default:
		return ORIGIN_TIMER;
	}
}

void irq_context_enter(struct irq_context *irq, enum interrupt kind, int64_t time_ns,
		       const char *name, uint32_t vector)
{
	irq->origins[kind] = origin_of(kind, name, vector);
	irq->entered_ns[kind] = time_ns;
}

void irq_context_leave(struct irq_context *irq, enum interrupt kind)
{
	irq->origins[kind] = ORIGIN_UNSEEN;
	irq->has_exits[kind] = true;
}

enum origin irq_context_origin(struct irq_context *irq, enum flagged_context flagged,
			       int64_t time_ns)
{
	if (flagged == FLAGGED_TASK)
		return ORIGIN_TASK;
	for (enum interrupt kind = 0; kind < INTERRUPT_COUNT; kind++) {
		enum origin origin = irq->origins[kind];
		bool is_soft = kind >= INTERRUPT_TIMER_WHEEL;

		if (!origin || (kind != INTERRUPT_HRTIMER &&
				flagged == (is_soft ? FLAGGED_HARDIRQ : FLAGGED_SOFTIRQ)))
			continue;
		if (!irq->has_exits[kind])
			irq->origins[kind] = ORIGIN_UNSEEN;
		if (irq->has_exits[kind] || time_ns - irq->entered_ns[kind] <= HANDLER_NS)
			return origin;
	}
	if (flagged == FLAGGED_HARDIRQ)
		return irq->has_exits[INTERRUPT_HRTIMER] ? ORIGIN_DEVICE : ORIGIN_HARDIRQ;
	return flagged == FLAGGED_SOFTIRQ ? ORIGIN_SOFTIRQ : ORIGIN_UNKNOWN;
}
