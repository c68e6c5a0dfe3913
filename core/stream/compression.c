// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/stream/compression.h"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* A window takes as much memory. */
enum {
	MAX_WINDOW_LOG = 27
};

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
		if (ZSTD_getErrorCode(left) == ZSTD_error_frameParameter_windowTooLarge)
			return error_coded(ERROR_WINDOW_TOO_LARGE,
					   "%s needs a zstd window of more than %d MiB",
					   stream->name, 1 << (MAX_WINDOW_LOG - 20));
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
		ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
	return stream_stack(below, produce_zstd, zstd, release_zstd);
}

struct stream *decompress(struct stream *stream)
{
	if (STREAM_HAS_AT(stream, 0, "\x1f\x8b"))
		return decode_zlib(stream);
	/* pzstd starts with a frame that is to be skipped. */
	if (STREAM_HAS_AT(stream, 0, "\x28\xb5\x2f\xfd") ||
	    STREAM_HAS_AT(stream, 0, "\x50\x2a\x4d\x18"))
		return decode_zstd(stream);
	return stream;
}

struct error *refuse_archives(const struct stream *stream)
{
	static const struct {
		const char *magic, *what, *tool;
		size_t offset;
	} archives[] = {
		{ "\xfd"
		  "7zXZ",
		  "compressed with xz", "xz -d", 0 },
		{ "1AY&SY", "compressed with bzip2", "bzip2 -d", 4 },
		{ "\x04\x22\x4d\x18", "compressed with lz4", "lz4 -d", 0 },
		{ "PK\x03\x04", "a zip archive", "unzip", 0 },
		{ "ustar", "a tar archive", "tar -xf", 257 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(archives); i++) {
		if (stream_has_at(stream, archives[i].offset, archives[i].magic,
				  strlen(archives[i].magic)))
			return error_new("%s is %s; unpack it with '%s' first", stream->name,
					 archives[i].what, archives[i].tool);
	}
	return NULL;
}
