// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/file_format.h"

#include "core/format/chunk.h"
#include "tracer/import/decoders.h"
#include "tracer/import/limits.h"

enum {
	PEEK_SIZE = 4096,
};

#define HAS_AT(stream, offset, magic) has_at(stream, offset, magic, sizeof(magic) - 1)

static size_t peeked(const struct stream *stream)
{
	return MIN(stream_waiting(stream), PEEK_SIZE);
}

static bool has_at(const struct stream *stream, size_t offset, const char *magic, size_t size)
{
	return offset + size <= peeked(stream) &&
	       memcmp(stream_bytes(stream) + offset, magic, size) == 0;
}

static const uint8_t *find(const struct stream *stream, const char *text)
{
	return memmem(stream_bytes(stream), peeked(stream), text, strlen(text));
}

/* `atrace -z` writes a line or two, and then a zlib stream, which an old adb's terminal damages. */
static struct stream *unwrap_atrace(struct stream *stream)
{
	static const char *const titles[] = { "TRACE:\nx", "TRACE:\r\nx", "TRACE:\r\r\nx" };

	for (size_t returns = 0; returns < ARRAY_SIZE(titles); returns++) {
		const uint8_t *title = find(stream, titles[returns]);
		size_t offset =
			title ? title - stream_bytes(stream) + strlen(titles[returns]) - 1 : 0;

		if (title && (HAS_AT(stream, offset, "x\x9c") || HAS_AT(stream, offset, "x\x01") ||
			      HAS_AT(stream, offset, "x\xda"))) {
			stream->taken += offset;
			return decode_zlib(returns ? decode_terminal(stream, returns) : stream);
		}
	}
	return stream;
}

/* Without a byte-order mark, UTF-16 is recognised by the 0 in every other byte of ASCII text. */
static bool is_utf16(const struct stream *stream, bool big_endian)
{
	enum {
		SAMPLE = 16
	};
	const uint8_t *bytes = stream_bytes(stream);

	if (has_at(stream, 0, big_endian ? "\xfe\xff" : "\xff\xfe", 2))
		return true;
	for (size_t i = 0; i < SAMPLE; i += 2) {
		if (peeked(stream) < SAMPLE || bytes[i + !big_endian] || !bytes[i + big_endian])
			return false;
	}
	return true;
}

static struct stream *unwrap(struct stream *stream)
{
	if (HAS_AT(stream, 0, "\x1f\x8b"))
		return decode_zlib(stream);
	/* pzstd starts with a frame that is to be skipped. */
	if (HAS_AT(stream, 0, "\x28\xb5\x2f\xfd") || HAS_AT(stream, 0, "\x50\x2a\x4d\x18"))
		return decode_zstd(stream);
	if (is_utf16(stream, false) || is_utf16(stream, true))
		return decode_utf16(stream, is_utf16(stream, true));
	return unwrap_atrace(stream);
}

/* A Perfetto trace is a series of packets with tag 0x0a, a newline; text has no bytes below tab. */
static bool is_perfetto(const struct stream *stream)
{
	struct cursor in = { .at = stream_bytes(stream),
			     .end = stream_bytes(stream) + peeked(stream) };
	bool binary = false;

	for (const uint8_t *at = in.at; at < in.end; at++)
		binary |= *at < '\t';
	while (binary && cursor_has_more(&in) && !in.overrun) {
		if (*in.at++ != PERFETTO_PACKET_TAG)
			return false;
		get_blob(&in);
	}
	return binary;
}

static struct error *refuse_others(const struct stream *stream)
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
	uint32_t version;

	for (size_t i = 0; i < ARRAY_SIZE(archives); i++) {
		if (has_at(stream, archives[i].offset, archives[i].magic,
			   strlen(archives[i].magic)))
			return error_new("%s is %s; unpack it with '%s' first", stream->name,
					 archives[i].what, archives[i].tool);
	}
	if (peeked(stream) >= SIGNATURE_SIZE && signature_get(stream_bytes(stream), &version))
		return error_coded(ERROR_ALREADY_A_TRACE, "%s is a wlsynth trace already",
				   stream->name);
	if (!peeked(stream))
		return error_new(
			"%s is empty; name a trace from ftrace, trace-cmd, perf, Perfetto or atrace",
			stream->name);
	return NULL;
}

struct error *file_format_recognise(struct stream **stream, enum file_format *format)
{
	const struct stream *top;
	int layers = 0;

	do {
		top = *stream;
		if (layers++ > IMPORT_MAX_LAYERS)
			return error_new(
				"%s is compressed more than %d times over; if you trust it, decompress it first",
				top->name, IMPORT_MAX_LAYERS);
		TRY(stream_fill(*stream, PEEK_SIZE));
		*stream = unwrap(*stream);
	} while (top != *stream);
	if (HAS_AT(top, 0, "\xef\xbb\xbf"))
		(*stream)->taken += 3;
	if (HAS_AT(top, 0, "\x17\x08\x44tracing"))
		*format = FORMAT_TRACE_DAT;
	else if (HAS_AT(top, 0, "PERFILE2") || HAS_AT(top, 0, "2ELIFREP"))
		*format = FORMAT_PERF_DATA;
	else if (is_perfetto(top))
		*format = FORMAT_PERFETTO;
	else
		*format = find(top, "<html") || find(top, "<!DOCTYPE") || find(top, "<!doctype")
				  ? FORMAT_HTML
				  : FORMAT_TEXT;
	return refuse_others(top);
}
