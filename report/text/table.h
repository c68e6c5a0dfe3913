// SPDX-License-Identifier: GPL-2.0-or-later
/* Text tables whose columns are as wide as their contents. */
#pragma once

#include <stdio.h>

#include "core/memory.h"

struct table {
	const char *alignment; /* 'l' or 'r' for each column */
	VEC(char *) cells;
};

/* Adds one cell for each tab-separated part. Names must be printable already, and so tab-free. */
PRINTF_LIKE(2) void table_add(struct table *table, const char *format, ...);

/* Adds empty cells until a row has only this many left to fill. */
void table_skip_to_last(struct table *table, size_t cells);

/* Prints the table and releases it. */
void table_print(struct table *table, FILE *out);
void table_clear(struct table *table);
