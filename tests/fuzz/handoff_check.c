// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/fuzz/handoff_check.h"

struct scan {
	const struct trace *trace;
	int64_t previous_end_ns;
};

static void check_reverses(const struct handoff_sample *sample)
{
	for (uint32_t id = 0; id < sample->channels.len; id++) {
		uint32_t reverse = sample->channels.at[id].reverse;

		if (reverse != NONE &&
		    (reverse >= sample->channels.len || sample->channels.at[reverse].reverse != id))
			abort();
	}
}

static void check_sample(void *context, const struct handoff_sample *sample)
{
	struct scan *scan = context;
	struct span rest = sample->span;

	if (rest.from_ns < scan->previous_end_ns || rest.to_ns <= rest.from_ns ||
	    rest.to_ns > scan->trace->duration_ns)
		abort();
	scan->previous_end_ns = rest.to_ns;
	check_reverses(sample);
	vec_each(transfer, &sample->transfers) {
		if (!span_holds(rest, transfer->time_ns) ||
		    transfer->thread >= scan->trace->threads.len ||
		    transfer->channel >= sample->channels.len)
			abort();
		rest.from_ns = transfer->time_ns;
	}
}

void check_handoffs(struct trace *trace)
{
	trace_scan_handoffs(trace, check_sample, &(struct scan){ .trace = trace });
}
