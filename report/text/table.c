// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/text/table.h"

#include <stdarg.h>

void table_add(struct table *table, const char *format, ...)
{
	char row[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(row, sizeof(row), format, args);
	va_end(args);
	for (char *rest = row; rest;)
		vec_push(&table->cells, must_strdup(strsep(&rest, "\t")));
}

void table_skip_to_last(struct table *table, size_t cells)
{
	while ((table->cells.len + cells) % strlen(table->alignment))
		vec_push(&table->cells, must_strdup(""));
}

static int characters(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

void table_print(struct table *table, FILE *out)
{
	size_t columns = strlen(table->alignment);
	AUTO_FREE int *widths = NEW(int, columns);

	for (size_t i = 0; i < table->cells.len; i++)
		widths[i % columns] = MAX(widths[i % columns], characters(table->cells.at[i]));
	for (size_t i = 0; i < table->cells.len; i++) {
		size_t column = i % columns;
		int padding = widths[column] - characters(table->cells.at[i]);
		bool last = column + 1 == columns, right = table->alignment[column] == 'r';

		fprintf(out, "%*s%s%*s%s", right ? padding : 0, "", table->cells.at[i],
			right || last ? 0 : padding, "", last ? "\n" : "  ");
	}
	table_clear(table);
}

void table_clear(struct table *table)
{
	vec_each(cell, &table->cells)
		free(*cell);
	vec_free(&table->cells);
}
