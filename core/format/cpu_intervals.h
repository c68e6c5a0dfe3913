// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the slices leave out of a long wait for a CPU: who had that CPU meanwhile, and which others
 * were idle. The enum's values are part of the format.
 */
#pragma once

#include "core/format/bytes.h"
#include "core/format/trace.h"

/* A shorter wait gets no intervals. */
#define EXPLAINED_WAIT_NS (100 * NS_PER_US)

enum interval_kind {
	INTERVAL_NEIGHBOUR, /* an untraced task had the CPU */
	INTERVAL_IDLE,
	INTERVAL_INTERRUPT, /* hard or soft; it lies within another interval, or a slice */
	INTERVAL_QUEUED,    /* a traced thread waited there, and was then moved */
	INTERVAL_THROTTLED, /* a traced thread began this wait in a cgroup that had spent its quota
			     */
	INTERVAL_KIND_COUNT,
};

struct cpu_interval {
	struct span span;
	uint32_t thread; /* a neighbour's tid, or 0 if it is hidden; a traced thread's id */
	uint16_t cpu;
	uint8_t kind; /* enum stay_kind */

	/* Of a neighbour. */
	bool still_runnable; /* at the end */
	bool is_tracer;
	int16_t prio; /* on the kernel's scale: see core/priority.h */
	char name[THREAD_NAME_SIZE];
};

static inline bool interval_is_of_traced_thread(const struct cpu_interval *interval)
{
	return interval->kind == INTERVAL_QUEUED || interval->kind == INTERVAL_THROTTLED;
}

/* `previous_ns` carries over from record to record, and is 0 at the start of a chunk. */
void interval_put(byte_vec *out, const struct cpu_interval *interval, int64_t *previous_ns);

/* False on damage. The kind may be one that this version does not know. */
bool interval_get(struct cursor *in, struct cpu_interval *interval, int64_t *previous_ns);
