// SPDX-License-Identifier: GPL-2.0-or-later
/* Splits a stream into lines, however they end. */
#pragma once

#include "core/stream/stream.h"

struct lines {
	struct stream *stream;
	bool skips_long; /* rather than refusing them */
	char separator;	 /* 0 until it is known */

	/* The current line, or NULL at the end. It ends with a 0, and has no space around it. */
	char *text;
	size_t length;
	uint64_t number;
	uint64_t offset; /* of the next */
	bool maybe_cut;	 /* it ended without a newline, or with a terminal's ^C */
};

struct error *lines_next(struct lines *lines);

/* Takes a terminal's colours and modes out of the current line. */
void lines_strip_escapes(struct lines *lines);
