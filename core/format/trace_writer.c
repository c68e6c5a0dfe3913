// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/trace_writer.h"

#include <errno.h>
#include <unistd.h>

#include "core/file.h"
#include "core/format/chunk.h"
#include "core/format/detail_records.h"
#include "core/format/handoff_codec.h"
#include "core/format/records.h"
#include "core/format/slice_codec.h"

enum {
	PENDING_RECORDS_LIMIT = 1 << 20
};

struct trace_writer {
	int fd;
	char *name;
	chunk_sink *sink; /* in their place */
	void *sink_context;
	struct error *failure;
	uint64_t size;
	int64_t now_ns;
	struct chunk_codec codec;
	/* Records that are in no chunk yet. */
	byte_vec cpu_groups, threads, losses, locations, stacks, tallies, intervals, end;
	int64_t previous_interval_ns;
	struct slice_encoder slices;
	byte_vec output; /* chunks that are not in the file yet */
};

static void add_chunk(struct trace_writer *writer, enum chunk_kind kind, const byte_vec *parts,
		      size_t count)
{
	if (!writer->failure)
		writer->failure = chunk_put(&writer->codec, &writer->output, kind, writer->now_ns,
					    parts, count);
}

static void add_records(struct trace_writer *writer, enum chunk_kind kind, byte_vec *records)
{
	if (records->len)
		add_chunk(writer, kind, records, 1);
	records->len = 0;
}

static void write_output(struct trace_writer *writer)
{
	if (writer->sink)
		writer->sink(writer->sink_context, &writer->output);
	for (size_t done = 0; !writer->sink && done < writer->output.len && !writer->failure;) {
		ssize_t written =
			write(writer->fd, writer->output.at + done, writer->output.len - done);

		if (written >= 0) {
			done += written;
			writer->size += written;
		} else if (errno != EINTR) {
			writer->failure = error_os(errno, "cannot write %s", writer->name);
		}
	}
	writer->output.len = 0;
}

/* An empty block is written too: its time tells how long a cut-off recording had run. */
static void write_pending(struct trace_writer *writer)
{
	add_records(writer, CHUNK_CPU_GROUPS, &writer->cpu_groups);
	add_records(writer, CHUNK_THREADS, &writer->threads);
	add_records(writer, CHUNK_LOSSES, &writer->losses);
	add_records(writer, CHUNK_LOCATIONS, &writer->locations);
	add_records(writer, CHUNK_STACKS, &writer->stacks);
	add_records(writer, CHUNK_TALLIES, &writer->tallies);
	add_records(writer, CHUNK_INTERVALS, &writer->intervals);
	writer->previous_interval_ns = 0;
	slice_encoder_seal(&writer->slices);
	add_chunk(writer, CHUNK_SLICES, writer->slices.parts, ARRAY_SIZE(writer->slices.parts));
	slice_encoder_reset(&writer->slices);
	write_output(writer);
}

static void write_if_large(struct trace_writer *writer, const byte_vec *records)
{
	if (records->len > PENDING_RECORDS_LIMIT)
		write_pending(writer);
}

static struct error *copy_failure(const struct trace_writer *writer)
{
	struct error *copy;

	if (!writer->failure)
		return NULL;
	copy = NEW(struct error, 1);
	*copy = *writer->failure;
	return copy;
}

struct trace_writer *trace_writer_new(int fd, const char *name, const struct machine *machine)
{
	struct trace_writer *writer = NEW(struct trace_writer, 1);
	AUTO_VEC byte_vec record = { 0 };

	writer->fd = fd;
	writer->name = must_strdup(name);
	signature_put(&writer->output);
	machine_put(&record, machine);
	add_records(writer, CHUNK_MACHINE, &record);
	return writer;
}

struct trace_writer *trace_writer_to_sink(chunk_sink *sink, void *context)
{
	struct trace_writer *writer = NEW(struct trace_writer, 1);

	writer->fd = -1;
	writer->sink = sink;
	writer->sink_context = context;
	return writer;
}

void trace_write_thread(struct trace_writer *writer, const struct thread *thread)
{
	thread_put(&writer->threads, thread);
	write_if_large(writer, &writer->threads);
}

void trace_write_slice(struct trace_writer *writer, const struct slice *slice)
{
	slice_encoder_add(&writer->slices, slice);
	writer->now_ns = MAX(writer->now_ns, slice->end_ns);
	if (writer->slices.count == SLICES_PER_BLOCK)
		write_pending(writer);
}

void trace_write_cpu_group(struct trace_writer *writer, const struct cpu_group *group)
{
	cpu_group_put(&writer->cpu_groups, group);
}

void trace_write_interval(struct trace_writer *writer, const struct cpu_interval *interval)
{
	interval_put(&writer->intervals, interval, &writer->previous_interval_ns);
	write_if_large(writer, &writer->intervals);
}

void trace_write_loss(struct trace_writer *writer, const struct loss *loss)
{
	loss_put(&writer->losses, loss);
	write_if_large(writer, &writer->losses);
}

void trace_write_location(struct trace_writer *writer, const struct location *location)
{
	location_put(&writer->locations, location);
	write_if_large(writer, &writer->locations);
}

void trace_write_stack(struct trace_writer *writer, const struct stack *stack)
{
	stack_put(&writer->stacks, stack);
	write_if_large(writer, &writer->stacks);
}

void trace_write_tally(struct trace_writer *writer, const struct tally *tally)
{
	tally_put(&writer->tallies, tally);
	write_if_large(writer, &writer->tallies);
}

void trace_write_handoffs(struct trace_writer *writer, const struct handoff_sample *sample)
{
	byte_vec parts[HANDOFF_PARTS] = { 0 };

	handoffs_encode(sample, parts);
	add_records(writer, CHUNK_THREADS, &writer->threads);
	add_chunk(writer, CHUNK_HANDOFFS, parts, HANDOFF_PARTS);
	for (size_t i = 0; i < HANDOFF_PARTS; i++)
		vec_free(&parts[i]);
	write_if_large(writer, &writer->output);
}

void trace_write_gaps(struct trace_writer *writer, int64_t gaps_ns, int64_t start_up_ns)
{
	put_unsigned(&writer->end, gaps_ns);
	put_unsigned(&writer->end, start_up_ns);
}

struct error *trace_writer_flush(struct trace_writer *writer, int64_t now_ns)
{
	writer->now_ns = MAX(writer->now_ns, now_ns);
	write_pending(writer);
	return copy_failure(writer);
}

struct error *trace_writer_finish(struct trace_writer *writer, int64_t duration_ns)
{
	TRY(trace_writer_flush(writer, duration_ns));
	add_chunk(writer, CHUNK_END, &writer->end, 1);
	write_output(writer);
	return copy_failure(writer);
}

uint64_t trace_writer_size(const struct trace_writer *writer)
{
	return writer->size;
}

void trace_writer_free(struct trace_writer *writer)
{
	if (!writer)
		return;
	close_fd(&writer->fd);
	vec_free(&writer->intervals);
	vec_free(&writer->end);
	free(writer->name);
	error_free(writer->failure);
	chunk_codec_deinit(&writer->codec);
	vec_free(&writer->cpu_groups);
	vec_free(&writer->threads);
	vec_free(&writer->losses);
	vec_free(&writer->locations);
	vec_free(&writer->stacks);
	vec_free(&writer->tallies);
	slice_encoder_deinit(&writer->slices);
	vec_free(&writer->output);
	free(writer);
}
