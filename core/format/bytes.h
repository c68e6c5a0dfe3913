// SPDX-License-Identifier: GPL-2.0-or-later
/* Varints and strings: a buffer to write them to, and the bounds-checked reader of all input. */
#pragma once

#include <endian.h>

#include "core/memory.h"

typedef VEC(uint8_t) byte_vec;

enum {
	VARINT_MAX_BYTES = 10,
	STRING_MAX_BYTES = 4096, /* a longer one is cut when it is read */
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

uint64_t get_unsigned_bytewise(struct cursor *in);

static inline uint64_t word_at(const uint8_t *at)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return le64toh(word);
}

/* The top bit of each byte that ends a varint. */
static inline uint64_t varint_ends(uint64_t word)
{
	return ~word & UINT64_C(0x8080808080808080);
}

/* Takes up to eight bytes at once: a branch on each would often be mispredicted. */
static inline uint64_t get_unsigned(struct cursor *in)
{
	uint64_t word, ends;

	if (in->end - in->at < (ptrdiff_t)sizeof(word))
		return get_unsigned_bytewise(in);
	if (*in->at < 0x80)
		return *in->at++;
	word = word_at(in->at);
	ends = varint_ends(word);
	if (!ends)
		return get_unsigned_bytewise(in);
	in->at += __builtin_ctzll(ends) / 8 + 1;
	word &= ends ^ (ends - 1);
	word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
	word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
	return (word & UINT64_C(0x0fffffff)) | (word >> 32) << 28;
}

/* The same as so many calls of get_unsigned(), but quicker. */
void get_unsigned_run(struct cursor *in, uint64_t *values, size_t count);

static inline int64_t signed_value(uint64_t zigzag)
{
	return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

static inline int64_t get_signed(struct cursor *in)
{
	return signed_value(get_unsigned(in));
}

struct cursor get_blob(struct cursor *in);
char *get_string(struct cursor *in); /* the caller frees it */
