// SPDX-License-Identifier: GPL-2.0-or-later
/* What a C file calls a program's tasks and channels. */
#pragma once

#include <stdio.h>

#include "emit/names.h"

struct symbol {
	char text[48];
};

/* A component, and where it stands in the file. */
struct scope {
	const struct component *component;
	const struct task_name *names; /* of its tasks */
	size_t first_task, first_channel, first_mutex;
};

/* Each is unique in the file, and safe in a comment. */
struct symbol task_symbol(const struct scope *scope, size_t task);
struct symbol channel_symbol(const struct scope *scope, size_t channel);

/* On a line of its own, after an empty one. Bytes that could end it, or the line, become '_'. */
void print_c_comment(FILE *out, const char *text);

/* As a string literal, whatever its bytes. */
void print_c_string(FILE *out, const char *text);
