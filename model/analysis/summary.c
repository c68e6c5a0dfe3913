// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/summary.h"

#include "core/format/limits.h"
#include "core/table.h"
#include "model/analysis/thread_state.h"

enum {
	LOOK_AHEAD = 6
};

struct edge_entry {
	uint64_t key;
	struct edge edge;
	UT_hash_handle hh;
};

/* What the pass remembers of a thread's previous slice. */
struct history {
	int64_t end_ns;
	enum ending ending;
	int64_t clock_excess_ns; /* its CPU clock less its time between switches */
	int64_t timer_ns, interval_ns, slept_ns;
	struct edge_entry *edge; /* most wake-ups repeat the one before */
	uint64_t futex_lead;	 /* of its usual futex, in votes */
};

struct pass {
	struct summary *summary;
	struct history *histories;
	struct edge_entry *edges;
	struct tally_sums lock_waits;
	struct traffic_scan traffic;
	int64_t bin_ns;
	struct span bin; /* of the last activation, and mostly of the next */
	uint64_t bin_bit;
	uint64_t slices; /* in the whole trace */
	bool has_excess_edges;
	bool used_cpus[TRACE_MAX_CPUS];
};

typedef VEC(struct pass) pass_vec;

static void count_edge(struct pass *pass, struct history *history, const struct slice *slice,
		       int64_t blocked_ns)
{
	uint64_t key = (uint64_t)slice->waker << 32 | slice->thread << 4 | slice->via;
	struct edge_entry *entry = history->edge;

	if (!entry || entry->key != key) {
		unsigned hash = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;

		HASH_FIND_BYHASHVALUE(hh, pass->edges, &key, sizeof(key), hash, entry);
		if (!entry &&
		    HASH_COUNT(pass->edges) >= most_entries(pass->summary->trace->file_size)) {
			pass->has_excess_edges = true;
			return;
		}
		if (!entry) {
			entry = NEW(struct edge_entry, 1);
			entry->key = key;
			entry->edge = (struct edge){ .waker = slice->waker,
						     .wakee = slice->thread,
						     .via = slice->via };
			HASH_ADD_BYHASHVALUE(hh, pass->edges, key, sizeof(key), hash, entry);
		}
		history->edge = entry;
	}
	entry->edge.count++;
	if (slice->wait == WAIT_LOCK)
		entry->edge.lock_count++;
	else
		entry->edge.blocked_ns += blocked_ns;
}

static void count_timer(struct thread_summary *thread, struct history *history,
			const struct slice *slice)
{
	int64_t interval_ns = slice->ready_ns - history->timer_ns;
	int64_t slept_ns = slice->ready_ns - history->end_ns;

	if (thread->by_cause[CAUSE_TIMER] > 2) {
		thread->interval_ns += interval_ns;
		thread->interval_change_ns += llabs(interval_ns - history->interval_ns);
		thread->sleep_change_ns += llabs(slept_ns - history->slept_ns);
	}
	thread->deadline_waits += slice->wait == WAIT_DEADLINE;
	history->timer_ns = slice->ready_ns;
	history->interval_ns = interval_ns;
	history->slept_ns = slept_ns;
}

/* Boyer and Moore's majority vote. */
static void vote_for_futex(struct thread_summary *thread, struct history *history, uint64_t address)
{
	uint64_t futex = futex_object(address);

	if (!history->futex_lead)
		thread->usual_futex = futex;
	history->futex_lead += thread->usual_futex == futex ? 1 : -1;
}

static uint64_t bin_bit(struct pass *pass, int64_t time_ns)
{
	if (!span_holds(pass->bin, time_ns)) {
		int64_t first_ns = pass->summary->span.from_ns;
		int64_t bin = (time_ns - first_ns) / pass->bin_ns;

		pass->bin.from_ns = first_ns + bin * pass->bin_ns;
		pass->bin.to_ns = pass->bin.from_ns + pass->bin_ns;
		pass->bin_bit = UINT64_C(1) << bin;
	}
	return pass->bin_bit;
}

static void count_activation(struct pass *pass, struct thread_summary *thread,
			     struct history *history, const struct slice *slice)
{
	int64_t blocked_ns = slice->after_hole ? 0
					       : span_overlap(pass->summary->span, history->end_ns,
							      slice->ready_ns);

	thread->activations++;
	thread->blocked_ns[slice->cause] += blocked_ns;
	thread->by_cause[slice->cause]++;
	thread->active_bins |= bin_bit(pass, slice->ready_ns);
	if (slice->wait != WAIT_LOCK)
		vote_for_futex(thread, history, slice->object);
	else if (slice->object)
		tally_sums_add(&pass->lock_waits,
			       &(struct tally){ { TALLY_BLOCK, slice->thread,
						  .address = futex_object(slice->object) },
						.count = 1,
						.time_ns = blocked_ns });
	if (slice->cause == CAUSE_PEER) {
		thread->lock_waits += slice->wait == WAIT_LOCK;
		thread->polled_waits += slice->polled;
		count_edge(pass, history, slice, blocked_ns);
	} else if (slice->cause == CAUSE_TIMER) {
		count_timer(thread, history, slice);
	} else if (slice->cause == CAUSE_BIRTH && slice->waker != NONE) {
		pass->summary->threads.at[slice->waker].children++;
	}
}

static int64_t *time_in(struct thread_summary *thread, enum thread_state state)
{
	switch (state) {
	case STATE_RUN:
		return &thread->run_ns;
	case STATE_RUNQUEUE:
		return &thread->runqueue_ns;
	case STATE_PREEMPT:
		return &thread->preempt_ns;
	case STATE_IO:
		return &thread->io_ns;
	default:
		return &thread->sleep_ns;
	}
}

static void add_slice(struct pass *pass, const struct slice *slice)
{
	struct thread_summary *thread = &pass->summary->threads.at[slice->thread];
	struct history *history = &pass->histories[slice->thread];
	struct span span = pass->summary->span;
	int64_t length = slice->end_ns - slice->start_ns;
	int64_t on_cpu = span_overlap(span, slice->start_ns, slice->end_ns);

	*time_in(thread, state_until_ready(history->ending, slice)) +=
		span_overlap(span, history->end_ns, slice->ready_ns);
	*time_in(thread, state_once_ready(slice)) +=
		span_overlap(span, slice->ready_ns, slice->start_ns);
	thread->run_ns += on_cpu;
	thread->yields += slice->yielded && on_cpu;
	pass->used_cpus[slice->cpu] |= on_cpu > 0;
	if (on_cpu == length && span_holds(span, slice->start_ns))
		history->clock_excess_ns += slice->clock_ns - length;
	else
		history->clock_excess_ns +=
			(int64_t)((slice->clock_ns - length) * ratio(on_cpu, length));
	history->clock_excess_ns = MIN(history->clock_excess_ns, 2 * TRACE_MAX_NS);
	if (slice->cause != CAUSE_RESUMED && span_holds(span, slice->ready_ns))
		count_activation(pass, thread, history, slice);
	history->end_ns = slice->end_ns;
	history->ending = slice->ending;
}

/* The start of a trace is often the start of its program, and not typical. */
static void keep_slices(struct summary *summary, const struct slice *slices, size_t count)
{
	struct span span = summary->span;

	span.from_ns += (int64_t)(KEPT_SLICES_AFTER * span_length(span));
	for (size_t i = 0; i < count && summary->kept_slices.len < KEPT_SLICES; i++) {
		if (span_holds(span, slices[i].ready_ns))
			vec_push(&summary->kept_slices, slices[i]);
	}
}

static void add_slices(struct pass *pass, const struct slice *slices, size_t count)
{
	pass->slices += count;
	keep_slices(pass->summary, slices, count);
	traffic_scan_add(&pass->traffic, slices, count);

	for (size_t i = 0; i < count; i++) {
		/* With thousands of threads, their totals do not stay in the cache. */
		if (i + 2 * LOOK_AHEAD < count) {
			const struct thread_summary *thread =
				&pass->summary->threads.at[slices[i + 2 * LOOK_AHEAD].thread];

			__builtin_prefetch(&thread->run_ns);
			__builtin_prefetch(&thread->by_cause[CAUSE_OUTSIDE]);
			__builtin_prefetch(&thread->active_bins);
			__builtin_prefetch(&pass->histories[slices[i + 2 * LOOK_AHEAD].thread]);
			/* To prefetch NULL takes a walk of the page tables. */
			__builtin_prefetch(pass->histories[slices[i + LOOK_AHEAD].thread].edge
						   ?: (void *)pass);
		}
		add_slice(pass, &slices[i]);
	}
}

/*
 * Run time is the thread's own CPU clock. That starts a little before the switch to the thread,
 * and stops while a hypervisor or an interrupt has the CPU. The early start comes out of the block
 * before it, so that the waits for a CPU stay what the slices show.
 */
static void follow_cpu_clock(struct thread_summary *thread, int64_t excess_ns)
{
	int64_t *donors[] = { &thread->sleep_ns, &thread->io_ns, &thread->runqueue_ns,
			      &thread->preempt_ns };

	if (excess_ns < 0) {
		thread->run_ns += excess_ns;
		thread->preempt_ns -= excess_ns;
		thread->stolen_ns = -excess_ns;
	}
	for (size_t i = 0; i < ARRAY_SIZE(donors) && excess_ns > 0; i++) {
		int64_t taken = MIN(*donors[i], excess_ns);

		*donors[i] -= taken;
		thread->run_ns += taken;
		excess_ns -= taken;
	}
}

static void close_thread(struct summary *summary, const struct thread *identity,
			 const struct history *history)
{
	struct thread_summary *thread = &summary->threads.at[identity->id];
	struct span span = summary->span;

	thread->exited = history->ending == END_EXIT && history->end_ns <= span.to_ns;
	thread->life.from_ns = CLAMP(identity->first_ns, span.from_ns, span.to_ns);
	thread->life.to_ns =
		thread->exited ? MAX(history->end_ns, thread->life.from_ns) : span.to_ns;
	*time_in(thread, state_after(history->ending)) +=
		span_overlap(thread->life, history->end_ns, span.to_ns);
	follow_cpu_clock(thread, history->clock_excess_ns);
	summary->activations += thread->activations;
	summary->run_ns = add_times(summary->run_ns, thread->run_ns);
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return COMPARE(a->waker, b->waker) ?: COMPARE(a->wakee, b->wakee) ?: COMPARE(a->via, b->via);
}

static void collect_edges(struct summary *summary, struct edge_entry *table)
{
	table_take_each(entry, table) {
		vec_push(&summary->edges, entry->edge);
		free(entry);
	}
	vec_sort(&summary->edges, compare_edges);
}

static void add_pass(pass_vec *passes, struct summary *summary, struct trace *trace,
		     struct span span)
{
	struct pass *pass = vec_push(passes, { .summary = summary,
					       .histories = NEW(struct history, trace->threads.len),
					       .bin_ns = span_length(span) / 64 + 1 });

	*summary = (struct summary){ .trace = trace, .span = span };
	vec_extend(&summary->threads, trace->threads.len);
	vec_each(thread, &trace->threads) {
		pass->histories[thread->id].end_ns = thread->first_ns;
		pass->histories[thread->id].ending = ending_before_trace(thread);
	}
	traffic_scan_init(&pass->traffic, &summary->traffic, trace, span);
}

static void feed_passes(void *passes, const struct slice *slices, size_t count)
{
	vec_each(pass, (pass_vec *)passes)
		add_slices(pass, slices, count);
}

/*
 * A recorder knows only between which two looks at its rings it lost records. They took as long as
 * any others, and came last. An importer's hole, or a damaged block, is all of its span.
 */
static void find_holes(struct summary *summary, uint64_t slices)
{
	const struct trace *trace = summary->trace;
	bool is_recorded = strcmp(trace->machine.source, "import") != 0;
	double record_ns = ratio(trace->duration_ns, (double)slices + trace->lost);
	struct span rest = summary->span;
	int64_t total_ns = 0;

	vec_each(loss, &trace->losses) {
		struct span span = { loss->from_ns, loss->to_ns };

		if (is_recorded && loss->count)
			span.from_ns = span.to_ns -
				       (int64_t)MIN(loss->count * record_ns, span_length(span));
		span = span_intersection(rest, span);
		if (span_length(span) <= 0)
			continue;
		vec_push(&summary->holes, { span, total_ns });
		total_ns += span_length(span);
		rest.from_ns = span.to_ns;
	}
}

static int compare_wakeups(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return COMPARE(a->ready_ns, b->ready_ns) ?: COMPARE(a->end_ns, b->end_ns) ?: COMPARE(a->thread, b->thread);
}

static void finish_pass(struct pass *pass)
{
	vec_sort(&pass->summary->kept_slices, compare_wakeups);
	find_holes(pass->summary, pass->slices);
	for (size_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++)
		pass->summary->cpus += pass->used_cpus[cpu];
	traffic_scan_deinit(&pass->traffic);
	vec_each(thread, &pass->summary->trace->threads)
		close_thread(pass->summary, thread, &pass->histories[thread->id]);
	collect_edges(pass->summary, pass->edges);
	pass->summary->lock_waits = tally_sums_take(&pass->lock_waits);
	free(pass->histories);
}

struct error *summary_init(struct summary *summary, struct trace *trace, struct span span,
			   struct summary *whole)
{
	AUTO_VEC pass_vec passes = { 0 };
	bool has_excess_edges = false;

	add_pass(&passes, summary, trace, span);
	if (whole)
		add_pass(&passes, whole, trace, (struct span){ 0, trace->duration_ns });
	trace_scan(trace, feed_passes, &passes);
	vec_each(pass, &passes) {
		finish_pass(pass);
		has_excess_edges |= pass->has_excess_edges;
	}
	return has_excess_edges ? trace_excess(trace, "edges") : NULL;
}

void summary_deinit(struct summary *summary)
{
	vec_free(&summary->threads);
	vec_free(&summary->edges);
	vec_free(&summary->lock_waits);
	vec_free(&summary->kept_slices);
	vec_free(&summary->holes);
	traffic_deinit(&summary->traffic);
}

void thread_summary_add(struct thread_summary *sum, const struct thread_summary *thread)
{
	sum->run_ns = add_times(sum->run_ns, thread->run_ns);
	sum->sleep_ns = add_times(sum->sleep_ns, thread->sleep_ns);
	sum->io_ns = add_times(sum->io_ns, thread->io_ns);
	sum->preempt_ns = add_times(sum->preempt_ns, thread->preempt_ns);
	sum->runqueue_ns = add_times(sum->runqueue_ns, thread->runqueue_ns);
	sum->activations += thread->activations;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		sum->by_cause[cause] += thread->by_cause[cause];
		sum->blocked_ns[cause] =
			add_times(sum->blocked_ns[cause], thread->blocked_ns[cause]);
	}
	sum->lock_waits += thread->lock_waits;
	sum->polled_waits += thread->polled_waits;
	sum->deadline_waits += thread->deadline_waits;
	sum->yields += thread->yields;
	sum->interval_ns = add_times(sum->interval_ns, thread->interval_ns);
	sum->interval_change_ns = add_times(sum->interval_change_ns, thread->interval_change_ns);
	sum->sleep_change_ns = add_times(sum->sleep_change_ns, thread->sleep_change_ns);
}

int64_t summary_elapsed_ns(const struct summary *summary, int64_t time_ns)
{
	size_t begun = vec_count_below(&summary->holes, span.from_ns, time_ns);
	int64_t elapsed_ns = span_overlap(summary->span, summary->span.from_ns, time_ns);
	const struct hole *hole = begun ? &summary->holes.at[begun - 1] : NULL;

	return hole ? elapsed_ns - hole->earlier_ns - span_overlap(hole->span, 0, time_ns)
		    : elapsed_ns;
}
