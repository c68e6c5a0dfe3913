// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>

void out_of_memory(void)
{
	fputs("wlsynth: out of memory\n", stderr);
	quick_exit(1);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *must_calloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

char *must_strdup(const char *text)
{
	return checked(strdup(text));
}

char *must_printf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

void *vec_grow(void *at, size_t *cap, size_t wanted, size_t size)
{
	*cap = MAX(MAX(wanted, 4), *cap + *cap / 2);
	return checked(reallocarray(at, *cap, size));
}
