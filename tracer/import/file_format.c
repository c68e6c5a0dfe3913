// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/file_format.h"

#include <errno.h>
#include <iconv.h>

#include "core/format/chunk.h"
#include "core/stream/compression.h"
#include "core/stream/stream.h"
#include "tracer/import/limits.h"

enum {
	PEEK_SIZE = 4096,
};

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

/* Takes out the carriage returns that a terminal put before each newline, one or two each. */
static struct stream *decode_terminal(struct stream *below, size_t returns)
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

/* Streams that decode another. Each takes ownership of `below`. */
static struct stream *decode_utf16(struct stream *below, bool big_endian)
{
	return stream_stack(below, produce_utf16,
			    iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE"),
			    release_utf16);
}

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
