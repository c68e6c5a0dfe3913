// SPDX-License-Identifier: GPL-2.0-or-later
/* A table stored by columns: how many there are, each one's size in bytes, then their contents. */
#pragma once

#include "core/format/bytes.h"

void put_column_sizes(byte_vec *out, const byte_vec *columns, size_t count);

/* False on damage. Stored columns beyond `count` are passed over, and missing ones are empty. */
bool get_columns(struct cursor in, struct cursor *columns, size_t count);

bool columns_overrun(const struct cursor *columns, size_t count);
