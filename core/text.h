// SPDX-License-Identifier: GPL-2.0-or-later
/* Text for people: other programs' names made harmless, and quantities made short. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "core/util.h"

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/*
 * Copies text as printable UTF-8, cut at a whole character to fit size. Each byte of a control
 * character, a direction control or a broken sequence becomes '?'. The two may be one buffer.
 */
void text_printable(char *out, size_t size, const char *text);

/* Copies a C++ name without its return type, parameters and template arguments: "Queue<>::pop". */
void text_bare_function(char *out, size_t size, const char *function);

/* As one word of a shell's. The caller frees it. */
char *shell_quote(const char *text);

/* Returned by value, so that several fit in one printf. */
struct short_text {
	char text[24];
};

struct name_text {
	char text[64];
};

/* Printable, and ending in "..." if it had to be cut. */
struct name_text text_name(const char *name);

/* As text_name(), of the bare function. */
struct name_text text_function(const char *function);

struct short_text text_duration(double ns); /* "1.25 ms" */
struct short_text text_size(double bytes);  /* "3.4 MB" */

/* A string that is printed to. It must not be moved while it is open. */
struct text_buffer {
	FILE *out;
	char *text;
	size_t size;
};

void text_buffer_open(struct text_buffer *buffer);
/* Closes it. The caller frees the text. */
char *text_buffer_take(struct text_buffer *buffer);
