// SPDX-License-Identifier: GPL-2.0-or-later
/* The passes over an open trace, which make good whatever the file got wrong. */
#include "core/format/trace_reader.h"

#include "core/format/detail_records.h"
#include "core/format/handoff_codec.h"
#include "core/format/limits.h"
#include "core/format/read_ahead.h"
#include "core/loader.h"

static void mark_damaged(struct trace *trace, struct stored_block *block)
{
	if (!block->damaged)
		vec_push(&trace->damage, { block->offset - CHUNK_HEADER_SIZE, block->chunk.kind });
	trace->complete = false;
	block->damaged = true;
}

static int compare_losses(const void *left, const void *right)
{
	const struct loss *a = left, *b = right;

	return COMPARE(a->from_ns, b->from_ns) ?: COMPARE(a->to_ns, b->to_ns);
}

/* Or else a replay would take the missing slices for a time in which every thread slept. */
static void note_gaps(struct trace *trace)
{
	size_t known = trace->losses.len;

	vec_each(block, &trace->blocks) {
		if ((block->damaged || block->after_damage) && !block->is_gap) {
			vec_push(&trace->losses, { block->since_ns, block->chunk.time_ns, 0 });
			block->is_gap = true;
		}
	}
	if (trace->losses.len > known)
		vec_sort(&trace->losses, compare_losses);
}

/* Where a scan has got to with one thread. */
struct position {
	int64_t end_ns;
	uint32_t holes; /* how many holes in the file it has been told of */
	bool runnable;
};

/* True of nearly every slice, whose own times the decoder has checked. */
static inline bool is_in_order(const struct slice *slice, const struct position *position,
			       uint32_t holes, int64_t duration_ns)
{
	return position->holes == holes && slice->ready_ns >= position->end_ns &&
	       slice->end_ns <= duration_ns;
}

static void repair_times(struct slice *slice, const struct position *position, uint32_t holes,
			 int64_t duration_ns)
{
	slice->after_hole |= position->holes != holes;
	slice->ready_ns = CLAMP(slice->ready_ns, position->end_ns, duration_ns);
	slice->start_ns = CLAMP(slice->start_ns, slice->ready_ns, duration_ns);
	slice->end_ns = CLAMP(slice->end_ns, slice->start_ns, duration_ns);
}

/* Without short cuts, since no branch predictor knows a slice's cause. */
static inline void repair_cause(struct slice *slice, const struct position *position,
				size_t threads)
{
	bool names_waker = (slice->waker != NONE) | (slice->cause == CAUSE_PEER);

	if (names_waker & ((slice->waker >= threads) | (slice->waker == slice->thread))) {
		slice->waker = NONE;
		if (slice->cause == CAUSE_PEER)
			slice->cause = CAUSE_OUTSIDE;
	}
	if ((slice->cause == CAUSE_RESUMED) & (!position->runnable | slice->after_hole))
		slice->cause = CAUSE_UNKNOWN;
}

static bool is_misread(const struct trace *trace, uint64_t futex)
{
	const futex_vec *sorted = &trace->misread_futexes;
	size_t index = vec_partition_point(sorted, middle, sorted->at[middle] < futex);

	return index < sorted->len && sorted->at[index] == futex;
}

/* Returns how many slices are kept. */
static size_t repair_block(const struct trace *trace, slice_vec *slices, struct position *positions,
			   uint32_t holes)
{
	struct slice *kept = slices->at, *end = slices->at + slices->len;
	int64_t duration_ns = trace->duration_ns;
	size_t threads = trace->threads.len;

	for (struct slice *slice = kept; slice < end; slice++) {
		struct position *position;

		if (slice->thread >= threads)
			continue;
		position = &positions[slice->thread];
		if (!is_in_order(slice, position, holes, duration_ns))
			repair_times(slice, position, holes, duration_ns);
		repair_cause(slice, position, threads);
		if (trace->misread_futexes.len && slice->cause == CAUSE_PEER &&
		    is_misread(trace, slice->object))
			slice->wait = slice->wait == WAIT_LOCK ? WAIT_OTHER : WAIT_LOCK;
		*position =
			(struct position){ slice->end_ns, holes, !ending_blocks(slice->ending) };
		if (slice != kept)
			*kept = *slice;
		kept++;
	}
	return kept - slices->at;
}

static void scan_blocks(struct trace *trace, const block_list *blocks, slices_decoder *decode,
			slice_visitor *visit, void *context)
{
	AUTO_FREE struct position *positions = NEW(struct position, trace->threads.len);
	struct read_ahead *reader = read_ahead_new(trace->fd, blocks, decode);
	uint32_t holes = 0;

	vec_each(thread, &trace->threads)
		positions[thread->id].end_ns = thread->first_ns;
	vec_each(block, blocks) {
		slice_vec *slices = read_ahead_next(reader);

		holes += (*block)->after_damage;
		if ((*block)->damaged || !slices) {
			mark_damaged(trace, *block);
			holes++;
			continue;
		}
		visit(context, slices->at, repair_block(trace, slices, positions, holes));
	}
	read_ahead_free(reader);
	note_gaps(trace);
}

static void scan_all(struct trace *trace, slices_decoder *decode, slice_visitor *visit,
		     void *context)
{
	AUTO_VEC block_list blocks = { 0 };

	vec_each(block, &trace->blocks)
		vec_push(&blocks, block);
	scan_blocks(trace, &blocks, decode, visit, context);
}

void trace_scan(struct trace *trace, slice_visitor *visit, void *context)
{
	scan_all(trace, slices_decode, visit, context);
}

void trace_scan_times(struct trace *trace, slice_visitor *visit, void *context)
{
	scan_all(trace, slices_decode_times, visit, context);
}

void trace_scan_batches(struct trace *trace, const index_vec *batches, slice_visitor *visit,
			void *context)
{
	AUTO_VEC block_list blocks = { 0 };
	uint32_t batch = 0;

	vec_each(block, &trace->blocks) {
		if (!block->damaged && blocks.len < batches->len &&
		    batch++ == batches->at[blocks.len])
			vec_push(&blocks, block);
	}
	scan_blocks(trace, &blocks, slices_decode_times, visit, context);
}

static uint32_t id_below(uint32_t id, size_t count)
{
	return id < count ? id : NONE;
}

static void repair_tally(const struct trace *trace, const struct backtraces *backtraces,
			 struct tally *tally)
{
	struct tally_key *key = &tally->key;

	key->thread = id_below(key->thread, trace->threads.len);
	key->wakee = id_below(key->wakee, trace->threads.len);
	key->stack = id_below(key->stack, backtraces->stacks.len);
	key->wakee_stack = id_below(key->wakee_stack, backtraces->stacks.len);
	if (key->via >= VIA_COUNT)
		key->via = VIA_UNKNOWN;
	tally->span.from_ns = MIN(tally->span.from_ns, MAX(trace->duration_ns - 1, 0));
	tally->span.to_ns = MIN(tally->span.to_ns, trace->duration_ns);
}

static void read_backtraces(struct trace *trace, struct loader *loader,
			    struct backtraces *backtraces)
{
	size_t most = most_entries(trace->file_size);

	vec_each(block, &trace->detail_blocks) {
		struct cursor in;

		if (block->chunk.kind == CHUNK_TALLIES || backtraces_are_full(backtraces))
			continue;
		if (!loader_load(loader, trace->fd, block, &in) ||
		    !(block->chunk.kind == CHUNK_STACKS ? stacks_get(&in, backtraces, most)
							: locations_get(&in, backtraces, most)))
			mark_damaged(trace, block);
	}
}

void trace_scan_details(struct trace *trace, struct backtraces *backtraces, tally_visitor *visit,
			void *context)
{
	CLEANUP(loader_deinit) struct loader loader = { 0 };

	read_backtraces(trace, &loader, backtraces);
	vec_each(block, &trace->detail_blocks) {
		struct tally tally;
		struct cursor in;
		bool sound;

		if (block->chunk.kind != CHUNK_TALLIES)
			continue;
		sound = loader_load(&loader, trace->fd, block, &in);
		while (sound && cursor_has_more(&in)) {
			sound = tally_get(&in, &tally);
			if (sound && tally.key.kind < TALLY_KIND_COUNT) {
				repair_tally(trace, backtraces, &tally);
				visit(context, &tally);
			}
		}
		if (!sound)
			mark_damaged(trace, block);
	}
}

void trace_scan_intervals(struct trace *trace, cpu_interval_visitor *visit, void *context)
{
	CLEANUP(loader_deinit) struct loader loader = { 0 };

	vec_each(block, &trace->interval_blocks) {
		int64_t previous_ns = 0;
		struct cursor in;
		struct cpu_interval interval;
		bool sound = loader_load(&loader, trace->fd, block, &in);

		while (sound && cursor_has_more(&in) &&
		       (sound = interval_get(&in, &interval, &previous_ns))) {
			interval.span.to_ns = MIN(interval.span.to_ns, trace->duration_ns);
			if (interval.kind < INTERVAL_KIND_COUNT && span_length(interval.span) > 0 &&
			    (!interval_is_of_traced_thread(&interval) ||
			     interval.thread < trace->threads.len))
				visit(context, &interval);
		}
		if (!sound)
			mark_damaged(trace, block);
	}
}

/* Keeps the part of a sample that lies in the trace and after earliest_ns. */
static void repair_sample(const struct trace *trace, struct handoff_sample *sample,
			  int64_t earliest_ns)
{
	size_t kept = 0;

	sample->span.from_ns = MAX(sample->span.from_ns, earliest_ns);
	sample->span.to_ns = MIN(sample->span.to_ns, trace->duration_ns);
	vec_each(transfer, &sample->transfers) {
		if (transfer->thread < trace->threads.len &&
		    span_holds(sample->span, transfer->time_ns))
			sample->transfers.at[kept++] = *transfer;
	}
	sample->transfers.len = kept;
}

void trace_scan_handoffs(struct trace *trace, handoff_visitor *visit, void *context)
{
	CLEANUP(handoff_sample_deinit) struct handoff_sample sample = { 0 };
	CLEANUP(loader_deinit) struct loader loader = { 0 };
	int64_t previous_end_ns = 0;

	vec_each(block, &trace->handoff_blocks) {
		struct cursor payload;

		if (!loader_load(&loader, trace->fd, block, &payload) ||
		    !handoffs_decode(payload, &sample)) {
			mark_damaged(trace, block);
			continue;
		}
		repair_sample(trace, &sample, previous_end_ns);
		if (span_length(sample.span) <= 0)
			continue;
		previous_end_ns = sample.span.to_ns;
		visit(context, &sample);
	}
}

void trace_check(struct trace *trace)
{
	CLEANUP(loader_deinit) struct loader loader = { 0 };
	struct cursor payload;

	vec_each(block, &trace->interval_blocks) {
		if (!loader_load(&loader, trace->fd, block, &payload))
			mark_damaged(trace, block);
	}
	vec_each(block, &trace->detail_blocks) {
		if (!loader_load(&loader, trace->fd, block, &payload))
			mark_damaged(trace, block);
	}
}
