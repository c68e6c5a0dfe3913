// SPDX-License-Identifier: GPL-2.0-or-later
/* The scheduler events that every importer produces, whatever format they were written in. */
#pragma once

#include "core/priority.h"
#include "tracer/import/limits.h"

enum {
	KTHREADD_PID = 2,
	PRIORITY_UNKNOWN = INT16_MAX,
	/* In a switch's value: the low byte is the state's first letter, and not a number. */
	STATE_LETTER = 1 << 15,
};

/* After each, what `subject`, `other` and `value` hold. */
enum event_kind {
	EVENT_SWITCH,	 /* prev; next; prev's state as printed */
	EVENT_WAKING,	 /* the wakee; the current thread's name */
	EVENT_WAKEUP,	 /* likewise, but perhaps on the wakee's CPU */
	EVENT_BIRTH,	 /* the child; nothing; an enum birth_kind */
	EVENT_RUNTIME,	 /* a running thread; nothing; how far its CPU clock advanced */
	EVENT_FREQUENCY, /* a CPU, as a tid; nothing; its new frequency */
	EVENT_BINDER,	 /* an enum transaction_kind, as a tid; nothing; the transaction's number */
	EVENT_LOSS,	 /* `value` events of `cpu` are missing before its next one */
	EVENT_KIND_COUNT,
};

enum birth_kind {
	BIRTH_UNKNOWN,
	BIRTH_THREAD,
	BIRTH_PROCESS,
};

enum transaction_kind {
	TRANSACTION_RECEIPT, /* of any of the others */
	TRANSACTION_CALL,
	TRANSACTION_REPLY,
	TRANSACTION_ONE_WAY,
};

static inline enum transaction_kind transaction_kind_of(bool is_reply, uint32_t flags)
{
	enum {
		TF_ONE_WAY = 1
	};

	if (is_reply)
		return TRANSACTION_REPLY;
	return flags & TF_ONE_WAY ? TRANSACTION_ONE_WAY : TRANSACTION_CALL;
}

/* What was running at a wake-up. */
enum origin {
	ORIGIN_UNSEEN,	/* no wake-up was recorded */
	ORIGIN_UNKNOWN, /* the current thread, or an interrupt on top of it */
	ORIGIN_TASK,
	ORIGIN_HARDIRQ, /* of an unknown kind */
	ORIGIN_SOFTIRQ, /* the network's, or of an unknown kind */
	ORIGIN_TIMER,
	ORIGIN_DEVICE, /* any other known interrupt */
};

struct task_info {
	uint32_t tid;	  /* 0 is the idle task */
	int32_t priority; /* on the scale of core/priority.h */
	char name[THREAD_NAME_SIZE];
};

/* False if the tid is no thread's. A priority outside the scale becomes unknown. */
static inline bool task_info_set_ids(struct task_info *info, int64_t tid, int64_t priority)
{
	info->tid = tid;
	info->priority = priority >= PRIO_DEADLINE && priority <= PRIO_LAST ? (int32_t)priority
									    : PRIORITY_UNKNOWN;
	return tid >= 0 && tid < IMPORT_MAX_TID;
}

/* Copies as much as fits of the text from start to end. */
static inline void task_info_set_name(struct task_info *info, const char *start, const char *end)
{
	memset(info->name, 0, sizeof(info->name));
	memcpy(info->name, start, CLAMP(end - start, 0, THREAD_NAME_SIZE - 1));
}

struct event {
	int64_t time_ns;
	uint64_t number; /* in the file's own order; the log sets it */
	uint64_t value;
	uint32_t current_tid;  /* NONE if unknown */
	uint32_t current_tgid; /* 0 if unknown */
	struct task_info subject, other;
	uint32_t cpu;
	uint16_t kind;	 /* enum event_kind */
	uint16_t origin; /* enum origin; the log sets it */
};
