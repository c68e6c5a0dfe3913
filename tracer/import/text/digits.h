// SPDX-License-Identifier: GPL-2.0-or-later
/* Character classes and numbers, without the cost of locales and of strtoul(). */
#pragma once

#include "core/util.h"

enum {
	MOST_DIGITS = 18
};

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
	return (unsigned)((c | 0x20) - 'a') < 26;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline const char *skip_blanks(const char *at)
{
	while (is_blank(*at))
		at++;
	return at;
}

/* Reads a number that may be negative, and returns its end; or NULL if there is none. */
static inline const char *read_number(const char *at, int64_t *value)
{
	bool negative = *at == '-';
	const char *first = at + negative;

	*value = 0;
	for (at = first; is_digit(*at); at++) {
		if (at - first == MOST_DIGITS)
			return NULL;
		*value = *value * 10 + (*at - '0');
	}
	if (negative)
		*value = -*value;
	return at > first ? at : NULL;
}

/* Reads the digits that end at `at`, and returns their start; or NULL if there are none. */
static inline const char *read_digits_before(const char *start, const char *at, int64_t *value)
{
	const char *end = at;
	int64_t unit = 1;

	for (*value = 0; at > start && is_digit(at[-1]); unit *= 10) {
		if (end - at == MOST_DIGITS)
			return NULL;
		*value += (*--at - '0') * unit;
	}
	return at < end ? at : NULL;
}
