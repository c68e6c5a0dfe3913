// SPDX-License-Identifier: GPL-2.0-or-later
/* A foreign trace's events in order of time, and what can be known only from all of them. */
#pragma once

#include "tracer/import/spool.h"
#include "tracer/import/states.h"

struct journal_cpu {
	int64_t first_ns, last_ns;
	uint64_t events; /* switches, wake-ups and births */
};

/* All zeroes, with a name, is an empty one. */
struct journal {
	const char *name; /* for messages */
	struct spool events;
	struct machine machine; /* what headers told; its strings may be NULL */
	VEC(struct journal_cpu) cpus;
	struct state_scheme states;
	uint64_t counts[EVENT_KIND_COUNT];
	struct span span; /* of the switches, wake-ups and births, by the trace's own clock */
	uint64_t added, added_in_span; /* events: all, and up to the span's last */
	uint64_t switches_to_idle;
	int64_t latest_ns;
	uint64_t top_frequency;
	uint64_t unreadable, first_unreadable_line;
	uint64_t bare_switch_line; /* the first that lacks its columns, or 0 */
	bool has_lines;		   /* of any event */
	bool has_span;
	bool has_tgids;
	bool cut_short;
	bool lacks_contexts; /* a wake-up may be an interrupt's or the current thread's */
	bool overran;	     /* the kernel's buffers dropped their oldest events */
};

void journal_deinit(struct journal *journal);

void journal_note_unreadable(struct journal *journal, uint64_t line);

/* `line` is for messages. */
struct error *journal_add(struct journal *journal, struct event *event, uint64_t line);
struct error *journal_add_loss(struct journal *journal, uint32_t cpu, uint64_t count);

/* Fails if the events cannot make a trace. Starts the span where every CPU's events do. */
struct error *journal_close(struct journal *journal, const struct notifier *notifier);

/* As a header tells, or as many as the threads are seen on. */
uint32_t journal_cpu_count(const struct journal *journal);

static inline bool journal_has_wakeups(const struct journal *journal)
{
	return journal->counts[EVENT_WAKING] || journal->counts[EVENT_WAKEUP];
}
