// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/text/lines.h"

#include <inttypes.h>

#include "core/text.h"
#include "tracer/import/limits.h"
#include "tracer/import/text/digits.h"

static char choose_separator(const struct stream *stream)
{
	const uint8_t *bytes = stream_bytes(stream);
	size_t size = stream_waiting(stream);

	return !memchr(bytes, '\n', size) && memchr(bytes, '\r', size) ? '\r' : '\n';
}

static inline bool drop_ending(struct lines *lines, const char *ending)
{
	size_t length = strlen(ending);
	bool there = lines->length >= length &&
		     memcmp(lines->text + lines->length - length, ending, length) == 0;

	lines->length -= there ? length : 0;
	return there;
}

static void trim(struct lines *lines)
{
	char *start = lines->text, *end = start + lines->length;

	while (start < end && (unsigned char)end[-1] <= ' ')
		end--;
	while (start < end && (!*start || is_blank(*start)))
		start++;
	lines->text = start;
	lines->length = end - start;
	/* Older systrace pages hold the trace in a JavaScript string. */
	drop_ending(lines, "\\n\\");
	lines->maybe_cut |= drop_ending(lines, "^C");
	lines->text[lines->length] = '\0';
}

void lines_strip_escapes(struct lines *lines)
{
	char *out = lines->text;

	for (const char *at = lines->text; *at;) {
		const char *last = at[0] == '\033' && at[1] == '['
					   ? at + 2 + strspn(at + 2, "0123456789;?")
					   : NULL;

		if (last && is_letter(*last))
			at = last + 1;
		else
			*out++ = *at++;
	}
	lines->length = out - lines->text;
	trim(lines);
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
			return error_coded(
				ERROR_UNKNOWN_FORM,
				"%s: line %" PRIu64
				" is longer than %s, so this is no scheduler trace in text",
				stream->name, lines->number, text_size(IMPORT_MAX_LINE).text);
		/* An overlong line is passed on in pieces, none of which parses as an event. */
		if (searched > IMPORT_MAX_LINE)
			break;
		TRY(stream_fill(stream, searched + 1));
	}
	size = end ? (size_t)(end - stream_bytes(stream)) : stream_waiting(stream);
	lines->maybe_cut = !end;
	lines->text = end || size ? (char *)stream_bytes(stream) : NULL;
	lines->length = size;
	if (lines->text)
		trim(lines);
	stream->taken += size + !!end;
	lines->offset += size + !!end;
	return NULL;
}
