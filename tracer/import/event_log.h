// SPDX-License-Identifier: GPL-2.0-or-later
/* An imported trace's events in time order, with totals and properties of the whole trace. */
#pragma once

#include "tracer/import/spool.h"
#include "tracer/import/states.h"

struct event_log_cpu {
	int64_t first_ns, last_ns;
	uint64_t events; /* switches, wake-ups and births */
};

/* To initialise, zero it and set `name`. */
struct event_log {
	const char *name; /* for messages */
	struct spool events;
	struct machine machine; /* from header lines; its strings may be NULL */
	VEC(struct event_log_cpu) cpus;
	struct state_scheme states;
	uint64_t counts[EVENT_KIND_COUNT];
	struct span span; /* of the switches, wake-ups and births, by the trace's own clock */
	uint64_t added, added_in_span; /* events: all, and up to the span's last */
	uint64_t switches_to_idle;
	int64_t latest_ns;
	uint64_t top_frequency;
	uint64_t unreadable, first_unreadable_line;
	uint64_t bare_switch_line; /* the first switch without a line prefix, or 0 */
	bool has_lines;		   /* of any event */
	bool has_span;
	bool has_tgids;
	bool cut_short;
	bool lacks_contexts; /* a wake-up may be an interrupt's or the current thread's */
	bool overran;	     /* the kernel's buffers dropped their oldest events */
};

void event_log_deinit(struct event_log *log);

void event_log_note_unreadable(struct event_log *log, uint64_t line);

/* `line` is for messages. */
struct error *event_log_add(struct event_log *log, struct event *event, uint64_t line);
struct error *event_log_add_loss(struct event_log *log, uint32_t cpu, uint64_t count);

/* Fails if the events cannot make a trace. Starts the span where every CPU's events do. */
struct error *event_log_close(struct event_log *log, const struct notifier *notifier);

/* The count in a header line, or one more than the highest CPU with events if that is more. */
uint32_t event_log_cpu_count(const struct event_log *log);

static inline bool event_log_has_wakeups(const struct event_log *log)
{
	return log->counts[EVENT_WAKING] || log->counts[EVENT_WAKEUP];
}
