// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Under ftrace's default clock each CPU has its own, so an effect may be logged before its cause:
 * a thread starts on one CPU before it has left another, or before it is woken.
 */
#pragma once

#include "tracer/import/event_log.h"

/* How far each CPU's clock must be behind, by one kind of evidence. */
struct skew_evidence {
	uint64_t count;
	time_vec behind_ns;
};

/* What one pass over the events found. It starts zeroed. */
struct clock_skew {
	struct skew_evidence overlaps;	   /* of a thread with itself, which only skew explains */
	struct skew_evidence late_wakeups; /* which a lost event may explain too */
	uint64_t doubled; /* switch-ins of a thread that had not left another CPU */
	uint64_t unwoken; /* switch-ins of a thread that was asleep */
};

void skew_evidence_add(struct skew_evidence *evidence, uint32_t cpu, int64_t behind_ns);
void clock_skew_deinit(struct clock_skew *skew);

/* A pass over the log, which starts afresh and fills an empty `skew`. */
typedef struct error *skew_finder(void *context, struct clock_skew *skew);

/* Shifts the CPUs' clocks for as long as that helps. The last pass is with the final shifts. */
struct error *correct_clock_skew(struct event_log *log, skew_finder *find, void *context,
				 const struct notifier *notifier);
