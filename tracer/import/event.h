// SPDX-License-Identifier: GPL-2.0-or-later
/* The scheduler events that every importer produces, whatever format they were written in. */
#pragma once

#include "core/format/trace.h"

enum {
	PRIORITY_UNKNOWN = INT16_MAX,
	/* In a switch's value: the low byte is the state's first letter, and not a number. */
	STATE_LETTER = 1 << 30,
};

/* After each, what `subject`, `other` and `value` hold. */
enum event_kind {
	EVENT_SWITCH,  /* prev; next; prev's state as printed */
	EVENT_WAKING,  /* the wakee; the current thread's name */
	EVENT_WAKEUP,  /* likewise, but perhaps on the wakee's CPU */
	EVENT_BIRTH,   /* the child; nothing; whether it is known to be a thread of its parent's */
	EVENT_RUNTIME, /* a running thread; nothing; how far its CPU clock advanced */
	EVENT_FREQUENCY, /* `cpu` now runs at `value` */
	EVENT_LOSS,	 /* `value` events of `cpu` are missing before its next one */
	EVENT_KIND_COUNT,
};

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

struct event {
	int64_t time_ns;
	uint64_t value;
	uint32_t current_tid;  /* NONE if unknown */
	uint32_t current_tgid; /* 0 if unknown */
	struct task_info subject, other;
	uint32_t cpu;
	uint16_t kind;	 /* enum event_kind */
	uint16_t origin; /* enum origin */
};
