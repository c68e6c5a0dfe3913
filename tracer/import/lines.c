// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/lines.h"

#include <inttypes.h>

#include "core/text.h"
#include "tracer/import/limits.h"

static char choose_separator(const struct stream *stream)
{
	const uint8_t *bytes = stream_bytes(stream);
	size_t size = stream_waiting(stream);

	return !memchr(bytes, '\n', size) && memchr(bytes, '\r', size) ? '\r' : '\n';
}

/* Older systrace pages hold the trace in a JavaScript string, so each line ends with \n\ there. */
static size_t trimmed_length(const char *text, size_t length)
{
	while (length && (unsigned char)text[length - 1] <= ' ')
		length--;
	if (length >= 3 && memcmp(text + length - 3, "\\n\\", 3) == 0)
		length -= 3;
	return length;
}

struct error *lines_next(struct lines *lines)
{
	struct stream *stream = lines->stream;
	size_t searched = 0, size;
	const uint8_t *end;

	if (!lines->separator)
		lines->separator = choose_separator(stream);
	lines->number++;
	while (!(end = memchr(stream_bytes(stream) + searched, lines->separator,
			      stream_waiting(stream) - searched)) &&
	       !stream->ended) {
		searched = stream_waiting(stream);
		if (searched > IMPORT_MAX_LINE && !lines->skips_long)
			return error_new(
				"%s: line %" PRIu64
				" is longer than %s, so this is no scheduler trace in text; see 'wlsynth import --help' for the forms",
				stream->name, lines->number, text_size(IMPORT_MAX_LINE).text);
		/* It is then passed on in pieces, which are no lines of trace. */
		if (searched > IMPORT_MAX_LINE)
			break;
		TRY(stream_fill(stream, searched + 1));
	}
	size = end ? (size_t)(end - stream_bytes(stream)) : stream_waiting(stream);
	lines->maybe_cut = !end;
	lines->text = end || size ? (char *)stream_bytes(stream) : NULL;
	if (lines->text) {
		lines->length = trimmed_length(lines->text, size);
		lines->text[lines->length] = '\0';
	}
	stream->taken += size + !!end;
	lines->offset += size + !!end;
	return NULL;
}
