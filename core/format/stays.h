// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the slices leave out of a long wait for a CPU: who had that CPU meanwhile, and which others
 * were idle. The enum's values are part of the format.
 */
#pragma once

#include "core/format/bytes.h"
#include "core/format/trace.h"

/* A shorter wait gets no stays. */
#define EXPLAINED_WAIT_NS (100 * NS_PER_US)

enum stay_kind {
	STAY_NEIGHBOUR, /* an untraced task had the CPU */
	STAY_IDLE,
	STAY_INTERRUPT, /* hard or soft; it lies within another stay, or a slice */
	STAY_QUEUED,	/* a traced thread waited there, and was then moved */
	STAY_THROTTLED, /* a traced thread began this wait in a cgroup that had spent its quota */
	STAY_KIND_COUNT,
};

struct stay {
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

static inline bool stay_is_of_traced_thread(const struct stay *stay)
{
	return stay->kind == STAY_QUEUED || stay->kind == STAY_THROTTLED;
}

/* `previous_ns` carries over from record to record, and is 0 at the start of a chunk. */
void stay_put(byte_vec *out, const struct stay *stay, int64_t *previous_ns);

/* False on damage. The kind may be one that this version does not know. */
bool stay_get(struct cursor *in, struct stay *stay, int64_t *previous_ns);
