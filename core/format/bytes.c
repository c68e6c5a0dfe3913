// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/bytes.h"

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
