// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/decoders.h"

#include <errno.h>
#include <iconv.h>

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
