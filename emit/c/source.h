// SPDX-License-Identifier: GPL-2.0-or-later
/* C source text: other programs' names in it, lines that wrap, and parts that are left out. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "core/memory.h"

struct c_text {
	char text[80];
};

/* The prefix and the number keep it from every keyword and name of the C library. */
struct c_text c_symbol(char prefix, size_t number, const char *name);
/* With its quotes. The name has at most 15 bytes. */
struct c_text c_string(const char *name);
void c_print_comment(FILE *out, const char *text);
/* JSON, for the inside of a comment. */
void c_print_json(FILE *out, const char *json);

/* Words that are printed on indented lines, as many as fit. */
struct c_lines {
	FILE *out;
	size_t column; /* 0 at the start of a line */
};

bool c_lines_fit(const struct c_lines *lines, size_t length);
void c_lines_break(struct c_lines *lines);
void c_lines_add(struct c_lines *lines, const char *word);

/* Leaves out each "#if USES_X" whose " X " is not in `features`, and the licence lines. */
void c_print_used(FILE *out, const char *source, const char *features);
