// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads Perfetto's bundles: each has a stretch of one CPU's ftrace events, plain and compact. */
#pragma once

#include <trace.pb-c.h>

#include "tracer/import/event_log.h"

struct bundle_cpu {
	struct task_info current; /* compact events leave it out */
	bool knows_current;
	uint64_t latest_ns; /* of any event, also one that is of no use here */
};

/* To initialise, zero it and set `log`. */
struct bundle_reader {
	struct event_log *log;
	VEC(struct bundle_cpu) cpus;
	VEC(struct task_info) names; /* the compact events' table */
};

/* `packet` is its number, for messages. */
struct error *read_bundle(struct bundle_reader *reader, const Recorded__Bundle *fields,
			  uint64_t packet);
void bundle_reader_deinit(struct bundle_reader *reader);
