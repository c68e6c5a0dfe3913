// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/decoders.h"

#include <zlib.h>
#include <zstd.h>

#include "tracer/import/limits.h"

static struct error *undecodable(const struct stream *stream, const char *cause)
{
	return error_new("cannot decompress %s: %s; copy it again, in binary mode", stream->name,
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

static size_t put_utf8(uint8_t *out, uint32_t code)
{
	static const uint8_t leads[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	size_t trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	for (size_t i = trailing; i > 0; i--, code >>= 6)
		out[i] = 0x80 | (code & 0x3f);
	out[0] = leads[trailing] | code;
	return trailing + 1;
}

/* Not iconv(), which a static binary lacks. */
static struct error *produce_utf16(struct stream *stream, uint8_t *out, size_t room, size_t *size)
{
	struct stream *below = stream->below;
	bool big_endian = *(bool *)stream->state;

	TRY(stream_fill(below, 4));
	while (*size + 4 <= room && stream_waiting(below) >= (below->ended ? 2 : 4)) {
		const uint8_t *in = stream_bytes(below);
		uint32_t code = in[!big_endian] << 8 | in[big_endian];

		below->taken += 2;
		if (code >> 10 == 0xd800 >> 10 && stream_waiting(below) >= 2) {
			code = 0x10000 + ((code & 0x3ff) << 10 | (in[2 + !big_endian] & 3) << 8 |
					  in[2 + big_endian]);
			below->taken += 2;
		}
		*size += put_utf8(out + *size, code);
	}
	return NULL;
}

struct stream *decode_utf16(struct stream *below, bool big_endian)
{
	bool *state = NEW(bool, 1);

	*state = big_endian;
	return stream_stack(below, produce_utf16, state, free);
}
