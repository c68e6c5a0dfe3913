// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/html/intervals.h"

struct last_slice {
	int64_t end_ns;
	enum ending ending;
};

struct scan {
	struct span span;
	struct last_slice *last; /* by thread id */
	interval_visitor *visit;
	void *context;
};

static void clip_and_visit(const struct scan *scan, struct interval interval)
{
	int64_t length_ns = span_overlap(scan->span, interval.span.from_ns, interval.span.to_ns);
	bool wakes =
		interval.state == STATE_RUNQUEUE && span_holds(scan->span, interval.span.from_ns);

	if (interval.state == STATE_SLEEP || (!length_ns && !wakes))
		return;
	interval.span.from_ns = MAX(interval.span.from_ns - scan->span.from_ns, 0);
	interval.span.to_ns = interval.span.from_ns + length_ns;
	scan->visit(scan->context, &interval);
}

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	const struct scan *scan = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		struct last_slice *last = &scan->last[slice->thread];
		struct span gap = { last->end_ns, slice->ready_ns };
		struct span waiting = { slice->ready_ns, slice->start_ns };
		struct span running = { slice->start_ns, slice->end_ns };

		clip_and_visit(scan, (struct interval){ slice->thread,
							state_until_ready(last->ending, slice), gap,
							NULL });
		clip_and_visit(scan, (struct interval){ slice->thread, state_once_ready(slice),
							waiting, slice });
		clip_and_visit(scan, (struct interval){ slice->thread, STATE_RUN, running, slice });
		*last = (struct last_slice){ slice->end_ns, slice->ending };
	}
}

void scan_intervals(struct workload *workload, interval_visitor *visit, void *context)
{
	struct trace *trace = &workload->trace;
	AUTO_FREE struct last_slice *last = NEW(struct last_slice, trace->threads.len);
	struct scan scan = { workload->summary.span, last, visit, context };

	vec_each(thread, &trace->threads) {
		last[thread->id].end_ns = thread->first_ns;
		last[thread->id].ending = ending_before_trace(thread);
	}
	trace_scan(trace, add_slices, &scan);
	vec_each(thread, &trace->threads) {
		struct span rest = { last[thread->id].end_ns, scan.span.to_ns };

		clip_and_visit(&scan,
			       (struct interval){ thread->id, state_after(last[thread->id].ending),
						  rest, NULL });
	}
}
