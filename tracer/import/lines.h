// SPDX-License-Identifier: GPL-2.0-or-later
/* Splits a stream into lines, however they end. */
#pragma once

#include "tracer/import/stream.h"

struct lines {
	struct stream *stream;
	bool skips_long; /* rather than refusing them */
	char separator;	 /* 0 until it is known */

	/* The current line, or NULL at the end. It ends with a 0, and has no trailing space. */
	char *text;
	size_t length;
	uint64_t number;
	uint64_t offset; /* of the next */
	bool maybe_cut;	 /* it is the last, and had no end */
};

struct error *lines_next(struct lines *lines);
