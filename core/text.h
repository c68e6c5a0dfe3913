// SPDX-License-Identifier: GPL-2.0-or-later
/* Text for people: other programs' names made harmless, and quantities made short. */
#pragma once

#include "core/util.h"

/*
 * Copies text as printable UTF-8, cut at a whole character to fit size. Each byte of a control
 * character, a direction control or a broken sequence becomes '?'. The two may be one buffer.
 */
void text_printable(char *out, size_t size, const char *text);

/* Copies a C++ name without its return type, parameters and template arguments: "Queue<>::pop". */
void text_bare_function(char *out, size_t size, const char *function);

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
