// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/html/states.h"

struct last_slice {
	int64_t end_ns;
	enum ending ending;
};

struct scan {
	struct span span;
	struct last_slice *last; /* by thread id */
	stretch_visitor *visit;
	void *context;
};

static void pass_on(const struct scan *scan, struct stretch stretch)
{
	int64_t length_ns = span_overlap(scan->span, stretch.span.from_ns, stretch.span.to_ns);
	bool wakes =
		stretch.state == AWAKE_RUNQUEUE && span_holds(scan->span, stretch.span.from_ns);

	if (!length_ns && !wakes)
		return;
	stretch.span.from_ns = MAX(stretch.span.from_ns - scan->span.from_ns, 0);
	stretch.span.to_ns = stretch.span.from_ns + length_ns;
	scan->visit(scan->context, &stretch);
}

static void pass_on_gap(const struct scan *scan, uint32_t thread, int64_t to_ns)
{
	const struct last_slice *last = &scan->last[thread];
	struct span gap = { last->end_ns, to_ns };

	if (last->ending == END_IO)
		pass_on(scan, (struct stretch){ thread, AWAKE_IO, gap, NULL });
	else if (!ending_blocks(last->ending))
		pass_on(scan, (struct stretch){ thread, AWAKE_PREEMPT, gap, NULL });
}

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	const struct scan *scan = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		enum awake_state wait =
			slice->cause == CAUSE_RESUMED ? AWAKE_PREEMPT : AWAKE_RUNQUEUE;
		struct span waiting = { slice->ready_ns, slice->start_ns };
		struct span running = { slice->start_ns, slice->end_ns };

		if (!slice->after_hole)
			pass_on_gap(scan, slice->thread, slice->ready_ns);
		pass_on(scan, (struct stretch){ slice->thread, wait, waiting, slice });
		pass_on(scan, (struct stretch){ slice->thread, AWAKE_RUN, running, slice });
		scan->last[slice->thread] = (struct last_slice){ slice->end_ns, slice->ending };
	}
}

void scan_stretches(struct workload *workload, stretch_visitor *visit, void *context)
{
	struct trace *trace = &workload->trace;
	AUTO_FREE struct last_slice *last = NEW(struct last_slice, trace->threads.len);
	struct scan scan = { workload->summary.span, last, visit, context };

	vec_each(thread, &trace->threads) {
		last[thread->id].end_ns = thread->first_ns;
		last[thread->id].ending = thread->in_io ? END_IO : END_SLEEP;
	}
	trace_scan(trace, add_slices, &scan);
	vec_each(thread, &trace->threads)
		pass_on_gap(&scan, thread->id, scan.span.to_ns);
}
