// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/flight_recorder.h"

struct held_chunk {
	struct chunk header;
	uint8_t *stored;
};

struct flight_recorder {
	int64_t last_ns, held_from_ns;
	VEC(struct held_chunk) chunks;
	size_t bytes;
	int64_t earliest_ns; /* that the chunks cover */
	bool ran_out_of_room;
	struct chunk_codec codec;
	byte_vec plain;
	struct tail_writer *tail; /* it has seen every chunk that was dropped */
};

struct flight_recorder *flight_recorder_new(int64_t last_ns)
{
	struct flight_recorder *flight = NEW(struct flight_recorder, 1);

	flight->last_ns = last_ns;
	flight->held_from_ns = INT64_MAX;
	flight->tail = tail_writer_new();
	return flight;
}

void flight_recorder_free(struct flight_recorder *flight)
{
	if (!flight)
		return;
	vec_each(chunk, &flight->chunks)
		free(chunk->stored);
	vec_free(&flight->chunks);
	vec_free(&flight->plain);
	chunk_codec_deinit(&flight->codec);
	tail_writer_free(flight->tail);
	free(flight);
}

static struct cursor payload_of(struct flight_recorder *flight, const struct held_chunk *chunk)
{
	if (!chunk_get_payload(&flight->codec, &chunk->header, chunk->stored, &flight->plain) ||
	    !flight->plain.len)
		return (struct cursor){ 0 };
	return (struct cursor){ flight->plain.at, flight->plain.at + flight->plain.len, false };
}

static int64_t start_for(const struct flight_recorder *flight, int64_t now_ns)
{
	return MAX(MIN(now_ns - flight->last_ns, flight->held_from_ns), flight->earliest_ns);
}

/* The other kinds come ahead of the slices of their time, and go with those. */
static void drop_old_chunks(struct flight_recorder *flight, int64_t now_ns)
{
	int64_t start_ns = start_for(flight, now_ns);
	size_t dropped = 0;

	for (size_t i = 0; i < flight->chunks.len; i++) {
		const struct chunk *header = &flight->chunks.at[i].header;

		if (header->kind != CHUNK_SLICES)
			continue;
		if (header->time_ns > start_ns && flight->bytes <= FLIGHT_MOST_BYTES)
			break;
		flight->ran_out_of_room |= header->time_ns > start_ns;
		flight->earliest_ns = header->time_ns;
		for (; dropped <= i; dropped++) {
			struct held_chunk *chunk = &flight->chunks.at[dropped];

			tail_writer_look_at(flight->tail, chunk->header.kind,
					    payload_of(flight, chunk), INT64_MAX);
			flight->bytes -= sizeof(*chunk) + chunk->header.stored_size;
			free(chunk->stored);
		}
	}
	flight->chunks.len -= dropped;
	if (dropped)
		memmove(flight->chunks.at, flight->chunks.at + dropped,
			flight->chunks.len * sizeof(*flight->chunks.at));
}

void flight_recorder_take(void *context, const byte_vec *chunks)
{
	struct flight_recorder *flight = context;
	struct chunk header = { 0 };

	for (size_t at = 0; at < chunks->len && chunk_get_header(chunks->at + at, &header);) {
		struct held_chunk *chunk =
			vec_push(&flight->chunks, { header, NEW(uint8_t, header.stored_size) });

		memcpy(chunk->stored, chunks->at + at + CHUNK_HEADER_SIZE, header.stored_size);
		flight->bytes += sizeof(*chunk) + header.stored_size;
		at += CHUNK_HEADER_SIZE + header.stored_size;
	}
	drop_old_chunks(flight, header.time_ns);
}

void flight_recorder_hold(struct flight_recorder *flight, int64_t from_ns)
{
	flight->held_from_ns = MIN(flight->held_from_ns, from_ns);
}

struct error *flight_recorder_write(struct flight_recorder *flight, int64_t duration_ns,
				    struct trace_writer *writer, struct flight_totals *totals)
{
	*totals =
		(struct flight_totals){ .span = { MIN(start_for(flight, duration_ns), duration_ns),
						  duration_ns },
					.ran_out_of_room = flight->ran_out_of_room };
	vec_each(chunk, &flight->chunks)
		tail_writer_look_at(flight->tail, chunk->header.kind, payload_of(flight, chunk),
				    totals->span.from_ns);
	tail_writer_start(flight->tail, writer, totals);
	vec_each(chunk, &flight->chunks)
		tail_writer_copy(flight->tail, &chunk->header, payload_of(flight, chunk));
	return trace_writer_finish(writer, span_length(totals->span));
}
