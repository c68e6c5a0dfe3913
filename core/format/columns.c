// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/columns.h"

void put_column_sizes(byte_vec *out, const byte_vec *columns, size_t count)
{
	put_unsigned(out, count);
	for (size_t i = 0; i < count; i++)
		put_unsigned(out, columns[i].len);
}

bool get_columns(struct cursor in, struct cursor *columns, size_t count)
{
	uint64_t stored = get_unsigned(&in);
	struct cursor sizes = in;

	for (uint64_t i = 0; i < stored && !in.overrun; i++)
		get_unsigned(&in);
	for (size_t i = 0; i < count; i++) {
		uint64_t size = i < stored ? get_unsigned(&sizes) : 0;

		if (size > (uint64_t)(in.end - in.at))
			return false;
		columns[i] = (struct cursor){ .at = in.at, .end = in.at + size };
		in.at += size;
	}
	return !in.overrun;
}

bool columns_overrun(const struct cursor *columns, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (columns[i].overrun)
			return true;
	}
	return false;
}
