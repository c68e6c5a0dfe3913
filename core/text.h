// SPDX-License-Identifier: GPL-2.0-or-later
/* Text for people: other programs' names made harmless, and quantities made short. */
#pragma once

#include "core/util.h"

/*
 * Copies text as printable UTF-8, cut at a whole character to fit size. Each byte of a control
 * character, a direction override or a broken sequence becomes '?'. The two may be one buffer.
 */
void text_printable(char *out, size_t size, const char *text);

/* Returned by value, so that several fit in one printf. */
struct short_text {
	char text[24];
};

struct short_text text_duration(double ns); /* "1.25 ms" */
struct short_text text_size(double bytes);  /* "3.4 MB" */
