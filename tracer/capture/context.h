// SPDX-License-Identifier: GPL-2.0-or-later
/* What each kind of capture works with. All of it outlives them. */
#pragma once

#include "core/format/trace_writer.h"
#include "tracer/capture/tallies.h"
#include "tracer/record/probes.h"

/* Times count from the trace's start, gaps included. It may change the sample. */
typedef void handoff_sink(void *context, struct handoff_sample *sample);

struct capture_context {
	struct probes *probes;
	const struct target *target;
	const struct notifier *notifier;
	struct tallies *tallies;
	struct windows *windows;
	bool has_windows;
	double budget; /* a share of the threads' CPU time; 0 for no limit */
	handoff_sink *on_handoffs;
	void *sink_context;
	uint32_t captured; /* enum capture: what the user asked for */
	int64_t origin_ns; /* the trace's start, by the programs' clock */
};
