// SPDX-License-Identifier: GPL-2.0-or-later
/* Buffered bytes from a descriptor, or from a decoder of another stream. */
#pragma once

#include <signal.h>

#include "core/error.h"
#include "core/format/bytes.h"

/* Limits on what decompression may yield. docs/import.md lists them. */
enum {
	STREAM_MAX_EXPANSION = 500,
	STREAM_FREE_EXPANSION = 16 << 20, /* bytes that any small file may grow to */
};

struct stream;

/* Writes some bytes to `out`, or none at the end. `room` is never small. */
typedef struct error *stream_producer(struct stream *stream, uint8_t *out, size_t room,
				      size_t *size);

struct stream {
	const char *name; /* for messages */
	byte_vec buffer;
	size_t taken; /* of the buffer; readers advance it */
	uint64_t produced;
	bool ended;
	bool cut_short; /* it ended before its data did */

	stream_producer *produce;
	void (*release)(void *state);
	void *state;
	struct stream *below; /* NULL for a descriptor or a part */
	struct stream *whole; /* of a part */
	uint64_t from_parts;  /* bytes that its parts were decoded to */
};

/* The descriptor stays the caller's. A non-zero *stop ends the stream; `stop` may be NULL. */
struct stream *stream_open(int fd, const char *name, const volatile sig_atomic_t *stop);

/* Of a copy of the bytes, which are a part of `whole`. */
struct stream *stream_of_part(struct stream *whole, const void *bytes, size_t size);

/* The new stream owns `below`. */
struct stream *stream_stack(struct stream *below, stream_producer *produce, void *state,
			    void (*release)(void *state));

/* For CLEANUP(). */
void stream_close(struct stream **stream);

/* Reads on until this many bytes are waiting, or the stream has ended. It may move the buffer. */
struct error *stream_fill(struct stream *stream, size_t wanted);

static inline uint8_t *stream_bytes(const struct stream *stream)
{
	return stream->buffer.at + stream->taken;
}

static inline size_t stream_waiting(const struct stream *stream)
{
	return stream->buffer.len - stream->taken;
}

/* Whether the waiting bytes have these at this offset. */
static inline bool stream_has_at(const struct stream *stream, size_t offset, const char *magic,
				 size_t size)
{
	return offset + size <= stream_waiting(stream) &&
	       memcmp(stream_bytes(stream) + offset, magic, size) == 0;
}

#define STREAM_HAS_AT(stream, offset, magic) stream_has_at(stream, offset, magic, sizeof(magic) - 1)
