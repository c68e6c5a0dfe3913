// SPDX-License-Identifier: GPL-2.0-or-later
/* Varints and strings: a buffer to write them to, and the bounds-checked reader of all input. */
#pragma once

#include "core/memory.h"

typedef VEC(uint8_t) byte_vec;

enum {
	VARINT_MAX_BYTES = 10
};

static inline void put_unsigned(byte_vec *out, uint64_t value)
{
	uint8_t *at;

	vec_reserve(out, out->len + VARINT_MAX_BYTES);
	for (at = out->at + out->len; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)(value | 0x80);
	*at++ = (uint8_t)value;
	out->len = at - out->at;
}

static inline void put_signed(byte_vec *out, int64_t value)
{
	put_unsigned(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

void put_raw(byte_vec *out, const void *data, size_t size);
void put_blob(byte_vec *out, const void *data, size_t size); /* a length, then the bytes */
void put_string(byte_vec *out, const char *text);

/* Reading past the end yields zeroes and sets `overrun`, so callers check once, when done. */
struct cursor {
	const uint8_t *at, *end;
	bool overrun;
};

static inline bool cursor_has_more(const struct cursor *in)
{
	return in->at < in->end;
}

static inline uint64_t get_unsigned(struct cursor *in)
{
	uint64_t value = 0;

	for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
		uint8_t byte = *in->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	in->overrun = true;
	return 0;
}

static inline int64_t get_signed(struct cursor *in)
{
	uint64_t value = get_unsigned(in);

	return (int64_t)(value >> 1 ^ -(value & 1));
}

struct cursor get_blob(struct cursor *in);
char *get_string(struct cursor *in); /* the caller frees it */
