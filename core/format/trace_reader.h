// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads trace.bin. Threads are held in memory; slices are streamed, as often as they are needed. */
#pragma once

#include "core/error.h"
#include "core/format/chunk.h"
#include "core/format/cpu_intervals.h"
#include "core/format/details.h"
#include "core/format/handoffs.h"

/* For how long a thread had some parameters. They may change, as rt-app's do on the way out. */
struct sched_span {
	uint32_t thread;
	struct span span;
	struct sched_params sched;
};

typedef VEC(uint64_t) futex_vec;

/* A part of the file that was skipped. */
struct damage {
	int64_t offset;
	uint32_t kind; /* enum chunk_kind, or 0 if the header was hit */
};

struct trace {
	char *name; /* for messages */
	struct machine machine;
	/* By id. Each has its last name, and the scheduling parameters that it had for longest. */
	VEC(struct thread) threads;
	VEC(struct sched_span) sched_spans; /* of the threads whose parameters changed */
	cpu_group_vec cpu_groups; /* by number less one; one that damage hid has number 0 */
	int64_t duration_ns;
	int64_t gaps_ns;     /* that a budget left out, and that the rest stands for */
	int64_t start_up_ns; /* at the start, which stands only for itself */
	/* Conditions whose waits look like a lock's, and the reverse. Scans correct them. */
	futex_vec misread_futexes;
	/* After a scan, also each damaged part of the file, with a count of 0. */
	VEC(struct loss) losses;
	uint64_t lost;
	VEC(struct damage) damage; /* final after the first scan and trace_check() */
	bool complete;		   /* the recording was ended properly, and nothing is damaged */

	int fd;
	int64_t file_size;
	VEC(struct stored_block) blocks;
	VEC(struct stored_block) detail_blocks;
	VEC(struct stored_block) handoff_blocks;
	VEC(struct stored_block) interval_blocks;
};

/* A path of "-" is standard input. trace_deinit() is due even after a failure. */
struct error *trace_open(struct trace *trace, const char *path);

/* Takes over fd, which must be seekable. */
struct error *trace_open_fd(struct trace *trace, int fd, const char *name);
void trace_deinit(struct trace *trace);

/* How long the program ran in what a span stands for. */
static inline int64_t trace_stands_for_ns(const struct trace *trace, struct span span)
{
	return span_length(span) +
	       (int64_t)((double)(trace->gaps_ns + trace->start_up_ns) *
			 MIN(ratio(span_length(span), trace->duration_ns - trace->start_up_ns), 1));
}

/* Gives each thread the scheduling parameters that it had for longest within the span. */
void trace_focus(struct trace *trace, struct span span);

typedef void slice_visitor(void *context, const struct slice *slices, size_t count);

/*
 * Passes every slice to `visit`, in batches. Whatever the file says, ids are valid, each
 * thread's slices are in order, and CAUSE_RESUMED follows only a slice that did not block.
 */
void trace_scan(struct trace *trace, slice_visitor *visit, void *context);

/* After a trace_scan(), the same more quickly, with only each slice's thread, CPU and three times.
 */
void trace_scan_times(struct trace *trace, slice_visitor *visit, void *context);

/* Likewise, for only these of its batches, which count from 0 and ascend. */
void trace_scan_batches(struct trace *trace, const index_vec *batches, slice_visitor *visit,
			void *context);

typedef void tally_visitor(void *context, const struct tally *tally);

/*
 * Adds the locations and stacks to `backtraces`, then passes each tally of a known kind to `visit`.
 * Whatever the file says, a tally lies within the trace, its mechanism is valid, and its other ids
 * are valid or NONE.
 */
void trace_scan_details(struct trace *trace, struct backtraces *backtraces, tally_visitor *visit,
			void *context);

typedef void handoff_visitor(void *context, const struct handoff_sample *sample);

/*
 * Passes each sample to `visit`, which may not keep it. Whatever the file says, spans are in order,
 * apart, not empty and inside the trace; transfers are sorted and inside their span; ids are valid;
 * and `reverse` is symmetric or NONE.
 */
void trace_scan_handoffs(struct trace *trace, handoff_visitor *visit, void *context);

typedef void cpu_interval_visitor(void *context, const struct cpu_interval *interval);

/* In no order. Whatever the file says, each is of a known kind, in the trace, and has a valid id.
 */
void trace_scan_intervals(struct trace *trace, cpu_interval_visitor *visit, void *context);

/* The refusal of a file that has more of something than limits.h allows. */
struct error *trace_excess(const struct trace *trace, const char *what);

/* Finds the damage in the chunks that only some commands read. */
void trace_check(struct trace *trace);

/* Warns of lost records, damage and a missing end. Call it after a scan. */
void trace_warn(const struct trace *trace, const struct notifier *notifier);
