// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/perfetto/plain_events.h"

#include <linux/sched.h>

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_64_BITS = 1,
	WIRE_BYTES = 2,
	WIRE_32_BITS = 5,
};

/* FtraceEvent's fields. Each interrupt's exit follows its entry. */
enum {
	TIMESTAMP = 1,
	PID = 2,
	SCHED_SWITCH = 4,
	COMMON_FLAGS = 5,
	CPU_FREQUENCY = 11,
	SCHED_WAKEUP = 17,
	SCHED_WAKING = 20,
	IPI_ENTRY = 21,
	SOFTIRQ_ENTRY = 24,
	IRQ_HANDLER_ENTRY = 36,
	BINDER_TRANSACTION = 50,
	BINDER_TRANSACTION_RECEIVED = 51,
	SCHED_WAKEUP_NEW = 114,
	TASK_NEWTASK = 235,
	SCHED_PROCESS_FORK = 239,
	GENERIC = 327,
	HRTIMER_EXPIRE_ENTRY = 553,
	TIMER_EXPIRE_ENTRY = 557,
	LOCAL_TIMER_ENTRY = 559,
};

enum {
	MOST_FIELDS = 8 /* of any event that is read */
};

/* A number, or bytes and their count. One that is absent is 0. */
struct field {
	uint64_t value;
	const char *bytes;
};

/* Messages are so short that get_unsigned() would mostly take its slow way. */
static inline uint64_t get_varint(struct cursor *in)
{
	return cursor_has_more(in) && *in->at < 0x80 ? *in->at++ : get_unsigned(in);
}

/* Returns its number. */
static inline uint64_t read_field(struct cursor *in, struct field *field)
{
	uint64_t tag = get_varint(in), size;
	enum wire_type type = tag % 8;

	*field = (struct field){ type == WIRE_VARINT || type == WIRE_BYTES ? get_varint(in) : 0,
				 NULL };
	if (type == WIRE_VARINT)
		return tag / 8;
	size = type == WIRE_BYTES     ? field->value
	       : type == WIRE_64_BITS ? 8
	       : type == WIRE_32_BITS ? 4
				      : UINT64_MAX;
	if (size > (uint64_t)(in->end - in->at)) {
		in->overrun = true;
		return 0;
	}
	field->bytes = type == WIRE_BYTES ? (const char *)in->at : NULL;
	in->at += size;
	return tag / 8;
}

static inline bool read_fields(struct field message, struct field fields[MOST_FIELDS])
{
	struct cursor in = { .at = (const uint8_t *)message.bytes,
			     .end = (const uint8_t *)message.bytes + message.value };

	while (cursor_has_more(&in) && !in.overrun) {
		struct field field;
		uint64_t number = read_field(&in, &field);

		if (number < MOST_FIELDS)
			fields[number] = field;
	}
	return !in.overrun;
}

static inline bool set_task(struct task_info *info, struct field name, struct field tid,
			    int64_t priority)
{
	if (name.bytes)
		task_info_set_name(info, name.bytes, name.bytes + strnlen(name.bytes, name.value));
	return task_info_set_ids(info, (int64_t)tid.value, priority);
}

/* The numbers are those of each event's message. False if it has an impossible value. */
static bool read_event(uint64_t type, const struct field *fields, struct event *event)
{
	switch (type) {
	case SCHED_SWITCH:
		event->kind = EVENT_SWITCH;
		event->value = state_of_number(fields[4].value);
		event->current_tid = fields[2].value;
		return set_task(&event->subject, fields[1], fields[2], (int32_t)fields[3].value) &&
		       set_task(&event->other, fields[5], fields[6], (int32_t)fields[7].value);
	case SCHED_WAKING:
	case SCHED_WAKEUP:
	case SCHED_WAKEUP_NEW:
		event->kind = type == SCHED_WAKING   ? EVENT_WAKING
			      : type == SCHED_WAKEUP ? EVENT_WAKEUP
						     : EVENT_BIRTH;
		/* Old kernels also report attempts on threads that were awake, with success=0. */
		return set_task(&event->subject, fields[1],
				fields[4].value ? fields[2] : (struct field){ 0 },
				(int32_t)fields[3].value);
	case TASK_NEWTASK:
		event->kind = EVENT_BIRTH;
		event->value = fields[3].value & CLONE_THREAD ? BIRTH_THREAD : BIRTH_PROCESS;
		return set_task(&event->subject, fields[2], fields[1], PRIORITY_UNKNOWN);
	case SCHED_PROCESS_FORK:
		event->kind = EVENT_BIRTH;
		return set_task(&event->subject, fields[3], fields[4], PRIORITY_UNKNOWN);
	case CPU_FREQUENCY:
		event->kind = EVENT_FREQUENCY;
		event->value = (uint32_t)fields[1].value;
		event->subject.tid = fields[2].value;
		return fields[2].value < TRACE_MAX_CPUS;
	default:
		event->kind = EVENT_BINDER;
		event->value = (uint32_t)fields[1].value;
		event->subject.tid =
			type == BINDER_TRANSACTION_RECEIVED
				? TRANSACTION_RECEIPT
				: transaction_kind_of(fields[5].value, fields[7].value);
		return true;
	}
}

static enum plain_kind kind_of(uint64_t type, enum interrupt *interrupt)
{
	static const uint16_t entries[INTERRUPT_COUNT] = {
		[INTERRUPT_SOFTIRQ] = SOFTIRQ_ENTRY,
		[INTERRUPT_DEVICE] = IRQ_HANDLER_ENTRY,
		[INTERRUPT_HRTIMER] = HRTIMER_EXPIRE_ENTRY,
		[INTERRUPT_TIMER_WHEEL] = TIMER_EXPIRE_ENTRY,
		[INTERRUPT_TICK] = LOCAL_TIMER_ENTRY,
		[INTERRUPT_IPI] = IPI_ENTRY,
	};

	if (type == SCHED_SWITCH || type == SCHED_WAKING || type == SCHED_WAKEUP ||
	    type == SCHED_WAKEUP_NEW || type == TASK_NEWTASK || type == SCHED_PROCESS_FORK ||
	    type == CPU_FREQUENCY || type == BINDER_TRANSACTION ||
	    type == BINDER_TRANSACTION_RECEIVED)
		return PLAIN_EVENT;
	for (*interrupt = 0; *interrupt < INTERRUPT_COUNT; ++*interrupt) {
		if (entries[*interrupt] && type - entries[*interrupt] < 2)
			return type == entries[*interrupt] ? PLAIN_ENTRY : PLAIN_EXIT;
	}
	return PLAIN_UNUSED;
}

static void read_payload(uint64_t type, struct field payload, struct plain_event *plain)
{
	struct field fields[MOST_FIELDS] = { 0 };

	plain->kind = kind_of(type, &plain->interrupt);
	if (plain->kind == PLAIN_UNUSED)
		return;
	/* A wake-up without the field `success` is one that succeeded. */
	fields[4].value = type == SCHED_WAKING || type == SCHED_WAKEUP || type == SCHED_WAKEUP_NEW;
	if (!read_fields(payload, fields) ||
	    (plain->kind == PLAIN_EVENT && !read_event(type, fields, &plain->event))) {
		plain->kind = PLAIN_DAMAGED;
	} else if (plain->kind == PLAIN_ENTRY) {
		size_t length =
			fields[2].bytes ? MIN(fields[2].value, sizeof(plain->device) - 1) : 0;

		*(char *)mempcpy(plain->device, fields[2].bytes ?: "", length) = '\0';
		plain->vector = fields[1].value;
	}
}

const struct generic_interrupt *find_generic_interrupt(const generic_interrupt_vec *known,
						       uint64_t type)
{
	vec_each(interrupt, known) {
		if (interrupt->type == type)
			return interrupt;
	}
	return NULL;
}

/* A generic event has its name in its first field, or in the descriptor of its type. */
static void read_generic(uint64_t type, struct field payload, const generic_interrupt_vec *known,
			 struct plain_event *plain)
{
	const struct generic_interrupt *interrupt = find_generic_interrupt(known, type);
	struct field fields[MOST_FIELDS] = { 0 };
	struct generic_interrupt named;

	if (type == GENERIC && read_fields(payload, fields) && fields[1].bytes &&
	    interrupt_named(fields[1].bytes, fields[1].value, &named.kind, &named.is_entry))
		interrupt = &named;
	if (!interrupt)
		return;
	plain->kind = interrupt->is_entry ? PLAIN_ENTRY : PLAIN_EXIT;
	plain->interrupt = interrupt->kind;
	plain->device[0] = '\0';
	plain->vector = NONE;
}

void read_plain_event(struct cursor in, const generic_interrupt_vec *known,
		      struct plain_event *plain)
{
	struct field payload = { 0 };
	uint64_t type = 0;

	plain->kind = PLAIN_UNUSED;
	plain->time_ns = 0;
	plain->flagged = FLAGGED_NOTHING;
	plain->event = (struct event){ 0 };
	while (cursor_has_more(&in) && !in.overrun) {
		struct field field;
		uint64_t number = read_field(&in, &field);

		if (field.bytes) {
			type = number;
			payload = field;
		} else if (number == TIMESTAMP) {
			plain->time_ns = field.value;
		} else if (number == PID) {
			plain->event.current_tid =
				field.value < IMPORT_MAX_TID ? field.value : NONE;
		} else if (number == COMMON_FLAGS) {
			plain->flagged = context_of_flags(field.value);
		}
	}
	if (in.overrun)
		plain->kind = PLAIN_DAMAGED;
	else if (payload.bytes)
		read_payload(type, payload, plain);
	if (plain->kind == PLAIN_UNUSED && payload.bytes)
		read_generic(type, payload, known, plain);
}
