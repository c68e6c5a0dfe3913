// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/tail_writer.h"

#include "core/format/handoff_codec.h"
#include "core/format/records.h"
#include "core/format/slice_codec.h"
#include "core/table.h"

struct living_thread {
	struct thread thread; /* at the start; its id is the key */
	uint32_t new_id;
	UT_hash_handle hh;
};

struct tail_writer {
	struct living_thread *threads;
	cpu_group_vec cpu_groups;
	slice_vec slices;
	struct trace_writer *writer;
	struct flight_totals *totals;
};

struct tail_writer *tail_writer_new(void)
{
	return NEW(struct tail_writer, 1);
}

void tail_writer_free(struct tail_writer *tail)
{
	table_take_each(living, tail->threads) {
		thread_deinit(&living->thread);
		free(living);
	}
	vec_free(&tail->cpu_groups);
	vec_free(&tail->slices);
	free(tail);
}

static struct living_thread *find_living(const struct tail_writer *tail, uint32_t id)
{
	struct living_thread *living;

	HASH_FIND(hh, tail->threads, &id, sizeof(id), living);
	return living;
}

static void learn_thread(struct tail_writer *tail, struct cursor *in, int64_t start_ns)
{
	CLEANUP(thread_deinit) struct thread record = { 0 };
	struct living_thread *living;

	thread_get(in, &record);
	living = find_living(tail, record.id);
	if (!living) {
		living = NEW(struct living_thread, 1);
		SWAP(living->thread, record);
		HASH_ADD(hh, tail->threads, thread.id, sizeof(record.id), living);
	} else if (record.since_ns <= start_ns) {
		record.in_io = living->thread.in_io;
		SWAP(living->thread, record);
	}
}

static void learn_ending(struct tail_writer *tail, const struct slice *slice)
{
	struct living_thread *living = find_living(tail, slice->thread);

	if (living && slice->ending == END_EXIT) {
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it was found there. */
		HASH_DEL(tail->threads, living);
		thread_deinit(&living->thread);
		free(living);
	} else if (living) {
		living->thread.in_io = slice->ending == END_IO;
	}
}

void tail_writer_look_at(struct tail_writer *tail, enum chunk_kind kind, struct cursor payload,
			 int64_t start_ns)
{
	while (kind == CHUNK_THREADS && cursor_has_more(&payload))
		learn_thread(tail, &payload, start_ns);
	while (kind == CHUNK_CPU_GROUPS && cursor_has_more(&payload))
		cpu_group_get(&payload, vec_push(&tail->cpu_groups, { 0 }));
	if (kind != CHUNK_SLICES || !slices_decode(payload, &tail->slices))
		return;
	vec_each(slice, &tail->slices) {
		if (slice->end_ns <= start_ns)
			learn_ending(tail, slice);
	}
}

static uint32_t new_id(const struct tail_writer *tail, uint32_t id)
{
	const struct living_thread *living = find_living(tail, id);

	return living ? living->new_id : NONE;
}

static int64_t new_time(const struct tail_writer *tail, int64_t time_ns)
{
	return MAX(time_ns - tail->totals->span.from_ns, 0);
}

/* Returns whether anything is left of it. */
static bool shift_span(const struct tail_writer *tail, struct span *span)
{
	*span = (struct span){ new_time(tail, span->from_ns), new_time(tail, span->to_ns) };
	return span->to_ns > 0;
}

static void write_thread(const struct tail_writer *tail, struct thread thread)
{
	thread.id = new_id(tail, thread.id);
	thread.born &= thread.first_ns >= tail->totals->span.from_ns;
	thread.parent = thread.born ? new_id(tail, thread.parent) : NONE;
	thread.first_ns = new_time(tail, thread.first_ns);
	thread.since_ns = new_time(tail, thread.since_ns);
	if (thread.id != NONE)
		trace_write_thread(tail->writer, &thread);
}

void tail_writer_start(struct tail_writer *tail, struct trace_writer *writer,
		       struct flight_totals *totals)
{
	tail->writer = writer;
	tail->totals = totals;
	vec_each(group, &tail->cpu_groups)
		trace_write_cpu_group(writer, group);
	for (struct living_thread *living = tail->threads; living; living = living->hh.next)
		living->new_id = totals->threads++;
	for (struct living_thread *living = tail->threads; living; living = living->hh.next)
		write_thread(tail, living->thread);
}

static void copy_slice(const struct tail_writer *tail, struct slice slice)
{
	struct span run = { slice.start_ns, slice.end_ns };

	slice.thread = new_id(tail, slice.thread);
	if (slice.thread == NONE || !shift_span(tail, &run))
		return;
	if (slice.start_ns < tail->totals->span.from_ns)
		slice.clock_ns = MIN(slice.clock_ns, span_length(run));
	if (slice.ready_ns < tail->totals->span.from_ns)
		slice_forget_wakeup(&slice);
	slice.waker = new_id(tail, slice.waker);
	slice.ready_ns = new_time(tail, slice.ready_ns);
	slice.start_ns = run.from_ns;
	slice.end_ns = run.to_ns;
	tail->totals->activations += slice.cause != CAUSE_RESUMED;
	trace_write_slice(tail->writer, &slice);
}

static void copy_threads(const struct tail_writer *tail, struct cursor in)
{
	while (cursor_has_more(&in)) {
		CLEANUP(thread_deinit) struct thread record = { 0 };
		const struct living_thread *living;

		thread_get(&in, &record);
		living = find_living(tail, record.id);
		if (living && record.since_ns > tail->totals->span.from_ns) {
			record.in_io = living->thread.in_io;
			write_thread(tail, record);
		}
	}
}

static void copy_losses(const struct tail_writer *tail, struct cursor in)
{
	for (struct loss loss; cursor_has_more(&in) && loss_get(&in, &loss);) {
		loss.from_ns = new_time(tail, loss.from_ns);
		loss.to_ns = new_time(tail, loss.to_ns);
		if (!loss.to_ns)
			continue;
		trace_write_loss(tail->writer, &loss);
		tail->totals->lost += loss.count;
	}
}

static void copy_intervals(const struct tail_writer *tail, struct cursor in)
{
	int64_t previous_ns = 0;

	for (struct cpu_interval interval;
	     cursor_has_more(&in) && interval_get(&in, &interval, &previous_ns);) {
		if (interval_is_of_traced_thread(&interval))
			interval.thread = new_id(tail, interval.thread);
		if (shift_span(tail, &interval.span))
			trace_write_interval(tail->writer, &interval);
	}
}

static void copy_handoffs(const struct tail_writer *tail, struct cursor in)
{
	CLEANUP(handoff_sample_deinit) struct handoff_sample sample = { 0 };

	if (!handoffs_decode(in, &sample) || sample.span.from_ns < tail->totals->span.from_ns)
		return;
	shift_span(tail, &sample.span);
	vec_each(transfer, &sample.transfers) {
		transfer->time_ns = new_time(tail, transfer->time_ns);
		transfer->thread = new_id(tail, transfer->thread);
	}
	trace_write_handoffs(tail->writer, &sample);
}

void tail_writer_copy(struct tail_writer *tail, const struct chunk *header, struct cursor payload)
{
	if (header->kind == CHUNK_THREADS)
		copy_threads(tail, payload);
	else if (header->kind == CHUNK_LOSSES)
		copy_losses(tail, payload);
	else if (header->kind == CHUNK_INTERVALS)
		copy_intervals(tail, payload);
	else if (header->kind == CHUNK_HANDOFFS)
		copy_handoffs(tail, payload);
	if (header->kind != CHUNK_SLICES || !slices_decode(payload, &tail->slices))
		return;
	vec_each(slice, &tail->slices)
		copy_slice(tail, *slice);
	/* The writer reports a failure again when it finishes. */
	error_free(trace_writer_flush(
		tail->writer, new_time(tail, MIN(header->time_ns, tail->totals->span.to_ns))));
}
