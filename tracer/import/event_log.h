// SPDX-License-Identifier: GPL-2.0-or-later
/* An imported trace's events, with totals and properties of the whole trace. */
#pragma once

#include "tracer/import/irq_context.h"
#include "tracer/import/spool.h"
#include "tracer/import/states.h"

#define HOW_TO_RECORD "'trace-cmd record -e sched' or 'perf sched record'"

/* The kernel's buffers are of one size, so full ones hold similar numbers of events. */
#define FULL_BUFFER_SHARE 0.25

/* A place in the order of events. */
struct event_mark {
	int64_t time_ns;
	uint64_t number;
};

struct event_log_cpu {
	uint64_t events; /* switches, wake-ups and births */
	int64_t first_ns;
	struct event_mark last; /* of those that extend the span */
	int64_t covered_ns;	/* if not 0, its events up to this time were overwritten */
	uint64_t top_frequency;
	struct event_source {
		int64_t latest_ns; /* of any event */
		bool in_hole;	   /* events are missing since then */
		struct irq_context irq;
	} sources[IMPORT_MAX_SOURCES];
};

/* A time in which a CPU's events are missing, by that CPU's clock. */
struct cpu_hole {
	uint32_t cpu;
	struct span span;
};

/* What a list of processes says of a thread. */
struct listed_thread {
	uint32_t tgid : 30;
	bool has_parent : 1; /* so the next is known */
	bool kernel_thread : 1;
};

/* To initialise, zero it and set `name`. */
struct event_log {
	const char *name;  /* for messages */
	const char *place; /* likewise: "line", or whatever else an event's position counts */
	struct spool events;
	struct machine machine; /* its strings may be NULL */
	VEC(struct event_log_cpu) cpus;
	time_vec shifts_ns; /* by CPU, once closed: what is added to its clock */
	struct state_scheme states;
	uint64_t counts[EVENT_KIND_COUNT];
	uint64_t added;
	uint64_t switches_to_idle;
	uint64_t top_frequency;
	bool has_interrupts[INTERRUPT_COUNT];

	/* Of the switches, wake-ups and births, by the trace's own clock. Set when it is closed. */
	struct span span;
	struct event_mark end;	/* the span's last event */
	VEC(struct span) holes; /* in it, of any CPU: in order, and apart */
	int64_t duration_ns;	/* of the rest */

	VEC(struct cpu_hole) cpu_holes;
	uint32_t source; /* of the events that are being added */

	VEC(struct listed_thread) listed; /* by tid */
	index_vec host_tids;		  /* by the id in the first column, where the two differ */
	uint64_t switches_with_ids, switches_with_other_ids;

	uint64_t unreadable, first_unreadable_place;
	uint64_t lost_unplaced; /* events, beyond those of the holes */
	bool has_tgids;
	bool has_one_clock; /* for certain, on all CPUs */
	bool cut_short;
	bool cpus_end_apart; /* the file was cut off between one CPU's events and another's */
	bool lacks_contexts; /* a wake-up may be an interrupt's or the current thread's */
	/* If buffers dropped their oldest events: a CPU with under this share of another's was
	 * idle. */
	double idle_share;
};

void event_log_deinit(struct event_log *log);

static inline struct event_log_cpu *event_log_cpu(struct event_log *log, uint32_t number)
{
	vec_extend(&log->cpus, number + 1);
	return &log->cpus.at[number];
}

void event_log_note_unreadable(struct event_log *log, uint64_t place);

/* Sets one of the machine's strings, unless it is set already or the value is NULL. */
void event_log_keep_text(const char *value, char **text);

/* As irq_context_enter(). */
void event_log_enter_interrupt(struct event_log *log, uint32_t cpu, enum interrupt kind,
			       int64_t time_ns, const char *name, uint32_t vector);

void event_log_leave_interrupt(struct event_log *log, uint32_t cpu, enum interrupt kind);

/* The events of each CPU and source come in order. `flagged` is for a wake-up, and `place` for
 * messages. */
struct error *event_log_add(struct event_log *log, struct event *event,
			    enum flagged_context flagged, uint64_t place);
struct error *event_log_add_loss(struct event_log *log, uint32_t cpu, uint64_t count);

/* Fails if the events cannot make a trace. */
struct error *event_log_close(struct event_log *log);

/* After a change of shifts_ns. The span is that in which every busy CPU has events. */
void event_log_find_span(struct event_log *log);

/* The earliest time of any CPU, which the span may leave out. */
int64_t event_log_first_ns(const struct event_log *log);

/* The count in a header line, or one more than the highest CPU with events if that is more. */
uint32_t event_log_cpu_count(const struct event_log *log);

static inline bool event_log_has_wakeups(const struct event_log *log)
{
	return log->counts[EVENT_WAKING] || log->counts[EVENT_WAKEUP];
}

static inline bool event_log_has_timers(const struct event_log *log)
{
	return log->has_interrupts[INTERRUPT_HRTIMER] || log->has_interrupts[INTERRUPT_TICK];
}

/* Then a wake-up that lies in no interrupt is a thread's, with or without flags. */
static inline bool event_log_has_all_interrupts(const struct event_log *log)
{
	return event_log_has_timers(log) && log->has_interrupts[INTERRUPT_DEVICE] &&
	       log->has_interrupts[INTERRUPT_SOFTIRQ];
}

/* In a container, perf's first column has the PID namespace's ids, and the fields the host's. */
static inline bool event_log_mixes_namespaces(const struct event_log *log)
{
	return log->switches_with_other_ids > log->switches_with_ids / 2;
}

/* The id that the fields have for one in the first column, or 0. */
static inline uint32_t event_log_host_tid(const struct event_log *log, uint32_t id)
{
	return id < log->host_tids.len ? log->host_tids.at[id] : 0;
}
