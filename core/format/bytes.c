// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/bytes.h"

enum {
	WINDOW = 64 /* bytes */
};

void put_raw(byte_vec *out, const void *data, size_t size)
{
	if (!size)
		return;
	vec_reserve(out, out->len + size);
	memcpy(out->at + out->len, data, size);
	out->len += size;
}

void put_blob(byte_vec *out, const void *data, size_t size)
{
	put_unsigned(out, size);
	put_raw(out, data, size);
}

void put_string(byte_vec *out, const char *text)
{
	put_blob(out, text, text ? strlen(text) : 0);
}

uint64_t get_unsigned_bytewise(struct cursor *in)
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

/* A bit for each of WINDOW bytes that ends a varint. The product gathers a word's in one byte. */
static uint64_t find_ends(const uint8_t *at)
{
	uint64_t ends = 0;

#pragma GCC unroll 8
	for (int i = 0; i < WINDOW; i += 8)
		ends |= varint_ends(word_at(at + i)) * UINT64_C(0x0002040810204081) >> 56 << i;
	return ends;
}

typedef uint32_t four_words __attribute__((vector_size(16)));

/* Replaces each word, which starts with a varint of at most four bytes, by that one's value. */
static four_words short_values(four_words words)
{
	four_words ends = ~words & 0x80808080;

	words &= ends ^ (ends - 1);
	words = (words & 0x007f007f) | (words & 0x7f007f00) >> 1;
	return (words & 0x3fff) | (words >> 16) << 14;
}

/*
 * Reads the varints that end within a window, and returns how many. Since all their ends are known
 * first, none has to wait for the length of the one before it. `values` has room for WINDOW.
 */
static size_t get_window(struct cursor *in, uint64_t *restrict values)
{
	const uint8_t *at = in->at;
	uint64_t ends = find_ends(at), open_pairs = ~ends & ~ends >> 1;
	size_t count = 0, start = 0;
	four_words words[WINDOW / 4];

	if (ends == UINT64_MAX) {
		for (size_t i = 0; i < WINDOW; i++)
			values[i] = at[i];
		in->at += WINDOW;
		return WINDOW;
	}
	if (open_pairs & open_pairs >> 2) { /* one is longer than four bytes */
		while (in->at < at + WINDOW && count < WINDOW)
			values[count++] = get_unsigned(in);
		return count;
	}
	for (; ends; ends &= ends - 1) {
		((uint32_t *)words)[count++] = word_at(at + start);
		start = __builtin_ctzll(ends) + 1;
	}
	for (size_t i = 0; i < count; i += 4) {
		four_words four = short_values(words[i / 4]);

		for (int lane = 0; lane < 4; lane++)
			values[i + lane] = four[lane];
	}
	in->at += start;
	return count;
}

void get_unsigned_run(struct cursor *in, uint64_t *values, size_t count)
{
	size_t done = 0;

	while (count - done >= WINDOW && in->end - in->at >= WINDOW + 8)
		done += get_window(in, values + done);
	while (done < count)
		values[done++] = get_unsigned(in);
}

struct cursor get_blob(struct cursor *in)
{
	uint64_t size = get_unsigned(in);
	const uint8_t *start = in->at;

	if (size > (uint64_t)(in->end - in->at)) {
		in->overrun = true;
		size = 0;
	}
	in->at += size;
	return (struct cursor){ .at = start, .end = in->at };
}

char *get_string(struct cursor *in)
{
	struct cursor blob = get_blob(in);
	size_t size = MIN(blob.end - blob.at, STRING_MAX_BYTES);
	char *text = NEW(char, size + 1);

	memcpy(text, blob.at, size);
	return text;
}
