// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/bytes.h"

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
	char *text = NEW(char, blob.end - blob.at + 1);

	memcpy(text, blob.at, blob.end - blob.at);
	return text;
}
