// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds out what had the CPU while a thread waited for it. */
#pragma once

#include "core/format/trace_reader.h"

enum culprit_kind {
	CULPRIT_THREAD, /* a traced one */
	CULPRIT_NEIGHBOUR,
	CULPRIT_INTERRUPTS,
	CULPRIT_THROTTLING,
	CULPRIT_IDLE,  /* the CPU was slow to wake, or its hypervisor was */
	CULPRIT_BRIEF, /* no traced thread, in a wait too short to have intervals */
	CULPRIT_UNKNOWN,
};

struct culprit {
	int64_t ns;
	uint32_t id; /* a traced thread's, or a neighbour's tid */
	int16_t prio;
	uint8_t kind;		     /* enum culprit_kind */
	char name[THREAD_NAME_SIZE]; /* of either */
};

typedef VEC(struct culprit) culprit_vec;

/* A wait for a CPU, or a part of one. */
struct cpu_wait {
	struct slice slice; /* that ended it */
	struct span span;

	/* If it is known, the traced thread that had the slice's CPU for all the span, or NONE. */
	bool runner_is_known;
	uint32_t runner;

	/* Set by find_culprits(). */
	uint32_t cpu;	      /* where most of it was spent */
	culprit_vec culprits; /* largest first; they add up to the span */
	uint32_t idle_cpu;    /* the other allowed CPU that stood idle for longest, if any did: */
	int64_t idle_ns;
};

typedef VEC(struct cpu_wait *) cpu_wait_list;

/* For each batch of a scan: from the first start of a slice to the last end. */
typedef VEC(struct span) batch_spans;

/* No two of the waits need be apart. Reorders the list. */
void find_culprits(struct trace *trace, const batch_spans *batches, cpu_wait_list *waits);
void cpu_wait_deinit(struct cpu_wait *wait);

/* Adds its time to the one with the same kind, id and name. */
void culprits_add(culprit_vec *culprits, struct culprit culprit);
void culprits_sort(culprit_vec *culprits);

const char *culprit_kind_name(enum culprit_kind kind);
