// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/file_format.h"

#include "core/format/chunk.h"
#include "core/stream/compression.h"
#include "tracer/import/decoders.h"
#include "tracer/import/limits.h"

enum {
	PEEK_SIZE = 4096,
};

static size_t peeked(const struct stream *stream)
{
	return MIN(stream_waiting(stream), PEEK_SIZE);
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

		if (title && (STREAM_HAS_AT(stream, offset, "x\x9c") ||
			      STREAM_HAS_AT(stream, offset, "x\x01") ||
			      STREAM_HAS_AT(stream, offset, "x\xda"))) {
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

	if (stream_has_at(stream, 0, big_endian ? "\xfe\xff" : "\xff\xfe", 2))
		return true;
	for (size_t i = 0; i < SAMPLE; i += 2) {
		if (peeked(stream) < SAMPLE || bytes[i + !big_endian] || !bytes[i + big_endian])
			return false;
	}
	return true;
}

static struct stream *unwrap(struct stream *stream)
{
	struct stream *plain = decompress(stream);

	if (plain != stream)
		return plain;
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
	uint32_t version;

	TRY(refuse_archives(stream));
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
	if (STREAM_HAS_AT(top, 0, "\xef\xbb\xbf"))
		(*stream)->taken += 3;
	if (STREAM_HAS_AT(top, 0, "\x17\x08\x44tracing"))
		*format = FORMAT_TRACE_DAT;
	else if (STREAM_HAS_AT(top, 0, "PERFILE2") || STREAM_HAS_AT(top, 0, "2ELIFREP"))
		*format = FORMAT_PERF_DATA;
	else if (is_perfetto(top))
		*format = FORMAT_PERFETTO;
	else
		*format = find(top, "<html") || find(top, "<!DOCTYPE") || find(top, "<!doctype")
				  ? FORMAT_HTML
				  : FORMAT_TEXT;
	return refuse_others(top);
}
