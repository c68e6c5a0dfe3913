// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads Perfetto's bundles: each has a stretch of one CPU's ftrace events, plain and compact. */
#pragma once

#include <trace.pb-c.h>

#include "tracer/import/event_log.h"
#include "tracer/import/perfetto/plain_events.h"

/* One data source's events of one CPU. Several may record the same ones. */
struct bundle_source {
	uint32_t sequence;
	struct task_info current; /* compact events leave it out */
	bool knows_current;
	bool may_have_hole; /* a packet of its sequence was dropped */
	uint64_t latest_ns; /* of any event, also one that is of no use here */
	uint64_t covered_ns;
	struct span by_kind[EVENT_KIND_COUNT]; /* its first and last */
};

struct bundle_cpu {
	struct bundle_source sources[IMPORT_MAX_SOURCES];
	uint32_t count;
};

/* To initialise, zero it and set `log`. */
struct bundle_reader {
	struct event_log *log;
	VEC(struct bundle_cpu) cpus;
	VEC(struct task_info) names; /* the compact events' table */
	generic_interrupt_vec generic_interrupts;
	index_vec wrapped_sequences; /* whose first packets were dropped */
};

/* For every packet, with a bundle or not. `number` is for messages. */
struct error *read_bundle(struct bundle_reader *reader, const Recorded__Packet *packet,
			  uint64_t number);
void bundle_reader_deinit(struct bundle_reader *reader);
