// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/perfetto/perfetto_reader.h"

#include "core/stream/compression.h"
#include "tracer/import/file_format.h"
#include "tracer/import/perfetto/bundles.h"
#include "tracer/import/perfetto/system.h"

enum {
	ALIGNMENT = 8,
	MOST_GROWTH = 128, /* in unpacking: an empty event's two bytes become a whole struct */
	PHASE_START_OF_TRACE = 1,
};

struct reader {
	struct event_log *log;
	struct bundle_reader bundles;
	byte_vec arena;
	uint64_t packets;
	uint64_t lost_before, lost_in_all; /* by the kernel's counters */
};

/* A packet is unpacked into one block, since a malloc() for each event would take most of the time.
 */
static void *arena_alloc(void *context, size_t size)
{
	byte_vec *arena = context;
	uint8_t *start = arena->at + arena->len;

	if (size + ALIGNMENT > arena->cap - arena->len)
		return NULL;
	arena->len += roundup(size, ALIGNMENT);
	return start;
}

static void arena_free(void *context, void *pointer)
{
	(void)context, (void)pointer;
}

static void reader_deinit(struct reader *reader)
{
	vec_free(&reader->arena);
	bundle_reader_deinit(&reader->bundles);
}

static void read_stats(struct reader *reader, const Recorded__FtraceStats *stats)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < stats->n_cpu_stats; i++) {
		const Recorded__FtraceStats__Cpu *cpu = stats->cpu_stats[i];

		lost += MIN(cpu->overrun + cpu->commit_overrun + cpu->dropped_events, UINT32_MAX);
	}
	*(stats->phase == PHASE_START_OF_TRACE ? &reader->lost_before : &reader->lost_in_all) =
		lost;
}

/* A packet with a machine's id is a guest's, with CPUs and threads of its own. */
static struct error *read_contents(struct reader *reader, const Recorded__Packet *packet)
{
	if (packet->machine_id)
		return NULL;
	if (packet->process_tree)
		read_process_tree(packet->process_tree, reader->log);
	if (packet->system_info)
		read_system_info(packet->system_info, reader->log);
	if (packet->cpu_info)
		read_cpu_info(packet->cpu_info, reader->log);
	if (packet->ftrace_stats)
		read_stats(reader, packet->ftrace_stats);
	return packet->ftrace_events
		       ? read_bundle(&reader->bundles, packet->ftrace_events, reader->packets)
		       : NULL;
}

/* Sets cut_short if the stream ends first. */
static struct error *skip_bytes(struct stream *stream, uint64_t size)
{
	while (size && !stream->cut_short) {
		size_t taken;

		TRY(stream_fill(stream, 1));
		taken = MIN(size, stream_waiting(stream));
		stream->taken += taken;
		stream->cut_short |= !taken;
		size -= taken;
	}
	return NULL;
}

/*
 * Finds the next packet that is not too long, and leaves its bytes waiting. False in *found at the
 * end, which is cut_short unless it lies between packets.
 */
static struct error *find_packet(struct stream *stream, uint64_t *size, bool *found)
{
	for (;;) {
		struct cursor in;

		TRY(stream_fill(stream, 1 + VARINT_MAX_BYTES));
		in = (struct cursor){ .at = stream_bytes(stream),
				      .end = stream_bytes(stream) + stream_waiting(stream) };
		if (!cursor_has_more(&in))
			return NULL;
		in.overrun = *in.at++ != PERFETTO_PACKET_TAG;
		*size = get_unsigned(&in);
		if (in.overrun)
			break;
		stream->taken += in.at - stream_bytes(stream);
		if (*size > IMPORT_MAX_PACKET) {
			TRY(skip_bytes(stream, *size));
			continue;
		}
		TRY(stream_fill(stream, *size));
		*found = stream_waiting(stream) >= *size;
		if (*found)
			return NULL;
		break;
	}
	stream->cut_short = true;
	return NULL;
}

/* NULL at the end. It holds until the next call. */
static struct error *next_packet(struct reader *reader, struct stream *stream,
				 const Recorded__Packet **packet)
{
	ProtobufCAllocator allocator = { arena_alloc, arena_free, &reader->arena };

	for (*packet = NULL; !*packet;) {
		uint64_t size = 0;
		bool found = false;

		TRY(find_packet(stream, &size, &found));
		if (!found)
			break;
		reader->packets++;
		reader->arena.len = 0;
		vec_reserve(&reader->arena, MIN((size + 4) * MOST_GROWTH, IMPORT_MAX_UNPACKED));
		*packet = recorded__packet__unpack(&allocator, size, stream_bytes(stream));
		stream->taken += size;
		if (!*packet)
			event_log_note_unreadable(reader->log, reader->packets);
	}
	return NULL;
}

/* Perfetto never compresses within a compressed packet. */
static struct error *read_compressed(struct reader *reader, struct stream *whole,
				     const Recorded__Packet *packet)
{
	const ProtobufCBinaryData *data =
		packet->has_zstd_packets ? &packet->zstd_packets : &packet->deflated_packets;
	CLEANUP(stream_close) struct stream *stream = stream_of_part(whole, data->data, data->len);
	struct error *error;

	stream = packet->has_zstd_packets ? decode_zstd(stream) : decode_zlib(stream);
	while (!(error = next_packet(reader, stream, &packet)) && packet)
		TRY(read_contents(reader, packet));
	if (error && error->code != ERROR_UNDECODABLE)
		return error;
	if (error || stream->cut_short)
		event_log_note_unreadable(reader->log, reader->packets);
	error_free(error);
	return NULL;
}

struct error *read_perfetto(struct stream *stream, struct event_log *log)
{
	CLEANUP(reader_deinit)
	struct reader reader = { .log = log, .bundles.log = log };
	const Recorded__Packet *packet = NULL;
	uint64_t known;

	log->place = "packet";
	for (;;) {
		TRY(next_packet(&reader, stream, &packet));
		if (!packet)
			break;
		if (packet->has_deflated_packets || packet->has_zstd_packets)
			TRY(read_compressed(&reader, stream, packet));
		else
			TRY(read_contents(&reader, packet));
	}
	/* A bundle tells where events were lost, but not how many. */
	known = reader.lost_before + log->counts[EVENT_LOSS];
	log->lost_unplaced = MAX(reader.lost_in_all, known) - known;
	log->cpus_end_apart = stream->cut_short;
	return NULL;
}
