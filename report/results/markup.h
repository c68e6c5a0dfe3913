// SPDX-License-Identifier: GPL-2.0-or-later
/* Users' text within HTML and SVG. */
#pragma once

#include <stdio.h>

static inline void markup_text(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

static inline void markup_element(FILE *out, const char *tag, const char *text)
{
	fprintf(out, "<%s>", tag);
	markup_text(out, text);
	fprintf(out, "</%s>", tag);
}
