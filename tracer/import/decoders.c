// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/decoders.h"

#include <errno.h>
#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include "tracer/import/limits.h"

static struct error *undecodable(const struct stream *stream, const char *cause)
{
	return error_coded(ERROR_UNDECODABLE,
			   "cannot decompress %s: %s; copy it again, in binary mode", stream->name,
			   cause);
}

static struct error *produce_zlib(struct stream *stream, uint8_t *out, size_t room, size_t *size)
{
	struct stream *below = stream->below;
	z_stream *zlib = stream->state;

	zlib->next_out = out;
	zlib->avail_out = room;
	while (zlib->avail_out == room) {
		int status;

		TRY(stream_fill(below, 2));
		zlib->next_in = stream_bytes(below);
		zlib->avail_in = stream_waiting(below);
		status = inflate(zlib, Z_NO_FLUSH);
		below->taken = below->buffer.len - zlib->avail_in;
		if (status == Z_STREAM_END) {
			/* Another gzip member may follow; anything else is padding or a prompt. */
			TRY(stream_fill(below, 2));
			if (stream_waiting(below) < 2 ||
			    memcmp(stream_bytes(below), "\x1f\x8b", 2) != 0)
				break;
			inflateReset(zlib);
		} else if (status == Z_BUF_ERROR) {
			stream->cut_short = true;
			break;
		} else if (status != Z_OK) {
			return undecodable(stream, zlib->msg ?: "its data is damaged");
		}
	}
	*size = room - zlib->avail_out;
	return NULL;
}

static void release_zlib(void *state)
{
	inflateEnd(state);
	free(state);
}

struct stream *decode_zlib(struct stream *below)
{
	enum {
		EITHER_HEADER = 32
	};
	z_stream *zlib = NEW(z_stream, 1);

	/* If this fails, so does inflate(). */
	inflateInit2(zlib, MAX_WBITS + EITHER_HEADER);
	return stream_stack(below, produce_zlib, zlib, release_zlib);
}

static struct error *produce_zstd(struct stream *stream, uint8_t *out, size_t room, size_t *size)
{
	ZSTD_outBuffer target = { .size = room };
	struct stream *below = stream->below;

	if (!stream->state)
		return undecodable(stream, "out of memory");
	target.dst = out;
	do {
		ZSTD_inBuffer source;
		size_t left;

		TRY(stream_fill(below, 1));
		source = (ZSTD_inBuffer){ stream_bytes(below), stream_waiting(below), 0 };
		left = ZSTD_decompressStream(stream->state, &target, &source);
		if (ZSTD_isError(left))
			return undecodable(stream, ZSTD_getErrorName(left));
		below->taken += source.pos;
		if (source.pos || target.pos)
			stream->cut_short = left;
	} while (!target.pos && (stream_waiting(below) || !below->ended));
	*size = target.pos;
	return NULL;
}

static void release_zstd(void *state)
{
	ZSTD_freeDCtx(state);
}

struct stream *decode_zstd(struct stream *below)
{
	ZSTD_DCtx *zstd = ZSTD_createDCtx();

	if (zstd)
		ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax, IMPORT_MAX_WINDOW_LOG);
	return stream_stack(below, produce_zstd, zstd, release_zstd);
}

static struct error *produce_terminal(struct stream *stream, uint8_t *out, size_t room,
				      size_t *size)
{
	struct stream *below = stream->below;
	size_t returns = *(size_t *)stream->state;

	TRY(stream_fill(below, returns + 1));
	while (*size < room && stream_waiting(below) > (below->ended ? 0 : returns)) {
		const uint8_t *in = stream_bytes(below);

		if (stream_waiting(below) > returns && in[returns] == '\n' &&
		    memcmp(in, "\r\r", returns) == 0)
			below->taken += returns;
		out[(*size)++] = *stream_bytes(below);
		below->taken++;
	}
	return NULL;
}

struct stream *decode_terminal(struct stream *below, size_t returns)
{
	size_t *state = NEW(size_t, 1);

	*state = returns;
	return stream_stack(below, produce_terminal, state, free);
}

static bool is_open(iconv_t converter)
{
	return (intptr_t)converter != -1;
}

static struct error *produce_utf16(struct stream *stream, uint8_t *out, size_t room, size_t *size)
{
	static const char replacement[] = "\xef\xbf\xbd"; /* U+FFFD */
	enum {
		UNIT_SIZE = 2,
		PAIR_SIZE = 4
	};
	struct stream *below = stream->below;
	char *in, *end = (char *)out;
	size_t left;

	if (!is_open(stream->state))
		return error_new(
			"%s is in UTF-16, and this machine lacks the C library's gconv module for that; convert the file elsewhere, with 'iconv -f UTF-16 -t UTF-8'",
			stream->name);
	TRY(stream_fill(below, PAIR_SIZE));
	in = (char *)stream_bytes(below);
	left = stream_waiting(below);
	room -= strlen(replacement);
	/* Windows allows a surrogate without its partner. A cut-off last character is dropped. */
	if (iconv(stream->state, &in, &left, &end, &room) == (size_t)-1 && errno == EILSEQ) {
		end = mempcpy(end, replacement, strlen(replacement));
		left -= UNIT_SIZE;
	}
	below->taken = below->buffer.len - left;
	*size = end - (char *)out;
	return NULL;
}

static void release_utf16(void *state)
{
	if (is_open(state))
		iconv_close(state);
}

struct stream *decode_utf16(struct stream *below, bool big_endian)
{
	return stream_stack(below, produce_utf16,
			    iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE"),
			    release_utf16);
}
