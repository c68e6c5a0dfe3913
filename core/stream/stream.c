// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/stream/stream.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	READ_SIZE = 1 << 16
};

struct descriptor {
	int fd;
	const volatile sig_atomic_t *stop;
};

static struct error *read_descriptor(struct stream *stream, uint8_t *out, size_t room, size_t *size)
{
	const struct descriptor *descriptor = stream->state;
	struct stat status;

	while (!descriptor->stop || !*descriptor->stop) {
		ssize_t got = read(descriptor->fd, out, room);

		if (got >= 0) {
			*size = got;
			return NULL;
		}
		if (errno != EINTR)
			return error_os(errno, "cannot read %s", stream->name);
	}
	/* Ctrl-C is the usual end of trace_pipe, but not of a file that has a size. */
	if (fstat(descriptor->fd, &status) == 0 && status.st_size > 0)
		return error_new("interrupted");
	return NULL;
}

struct stream *stream_open(int fd, const char *name, const volatile sig_atomic_t *stop)
{
	struct descriptor *descriptor = NEW(struct descriptor, 1);
	struct stream *stream = stream_stack(NULL, read_descriptor, descriptor, free);

	*descriptor = (struct descriptor){ fd, stop };
	stream->name = name;
	return stream;
}

struct stream *stream_of_part(struct stream *whole, const void *bytes, size_t size)
{
	struct stream *stream = stream_stack(NULL, NULL, NULL, NULL);

	put_raw(&stream->buffer, bytes, size);
	stream->name = whole->name;
	stream->whole = whole;
	stream->ended = true;
	return stream;
}

struct stream *stream_stack(struct stream *below, stream_producer *produce, void *state,
			    void (*release)(void *state))
{
	struct stream *stream = NEW(struct stream, 1);

	*stream = (struct stream){ .name = below ? below->name : NULL,
				   .produce = produce,
				   .release = release,
				   .state = state,
				   .below = below };
	vec_reserve(&stream->buffer, READ_SIZE);
	return stream;
}

void stream_close(struct stream **stream)
{
	while (*stream) {
		struct stream *top = *stream;

		*stream = top->below;
		if (top->release)
			top->release(top->state);
		vec_free(&top->buffer);
		free(top);
	}
}

/* The parts of a file share one allowance. */
static struct error *check_expansion(struct stream *stream, size_t size)
{
	struct stream *file = stream;
	bool is_of_part = false;

	for (; file->below || file->whole; file = file->below ?: file->whole)
		is_of_part |= file->whole != NULL;
	file->from_parts += is_of_part ? size : 0;
	if (MAX(stream->produced, file->from_parts) >
	    STREAM_FREE_EXPANSION + file->produced * STREAM_MAX_EXPANSION)
		return error_new(
			"%s grows more than %d times when decompressed, which no trace does; if you trust it, decompress it first",
			stream->name, STREAM_MAX_EXPANSION);
	return NULL;
}

struct error *stream_fill(struct stream *stream, size_t wanted)
{
	byte_vec *buffer = &stream->buffer;

	while (stream_waiting(stream) < wanted && !stream->ended) {
		size_t size = 0;

		if (stream->taken)
			memmove(buffer->at, stream_bytes(stream), stream_waiting(stream));
		buffer->len -= stream->taken;
		stream->taken = 0;
		vec_reserve(buffer, buffer->len + READ_SIZE);
		/* One byte is kept free, for a reader to end the last line with. */
		TRY(stream->produce(stream, buffer->at + buffer->len, READ_SIZE - 1, &size));
		buffer->len += size;
		stream->produced += size;
		stream->ended = !size;
		stream->cut_short |= stream->below && stream->below->cut_short;
		TRY(check_expansion(stream, size));
	}
	return NULL;
}
