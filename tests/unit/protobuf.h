// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes Perfetto's protobuf by field numbers, so that tests do not rest on import's .proto file.
 */
#pragma once

#include "core/format/bytes.h"

/* Each returns a message of one field. Those that take messages free them. */
static inline byte_vec pb_number(uint32_t field, uint64_t value)
{
	byte_vec out = { 0 };

	put_unsigned(&out, field << 3);
	put_unsigned(&out, value);
	return out;
}

static inline byte_vec pb_bytes(uint32_t field, const void *bytes, size_t size)
{
	byte_vec out = { 0 };

	put_unsigned(&out, field << 3 | 2);
	put_blob(&out, bytes, size);
	return out;
}

static inline byte_vec pb_text(uint32_t field, const char *text)
{
	return pb_bytes(field, text, strlen(text));
}

static inline void pb_append(byte_vec *out, byte_vec more)
{
	put_raw(out, more.at, more.len);
	free(more.at);
}

static inline byte_vec pb_join(uint32_t field, const byte_vec *parts, size_t count)
{
	AUTO_VEC byte_vec all = { 0 };

	for (size_t i = 0; i < count; i++)
		pb_append(&all, parts[i]);
	return pb_bytes(field, all.at, all.len);
}

static inline byte_vec pb_varints(uint32_t field, const uint64_t *values, size_t count)
{
	AUTO_VEC byte_vec all = { 0 };

	for (size_t i = 0; i < count; i++)
		put_unsigned(&all, values[i]);
	return pb_bytes(field, all.at, all.len);
}

#define pb_message(field, ...)                                                                     \
	({                                                                                         \
		byte_vec parts_[] = { __VA_ARGS__ };                                               \
		pb_join(field, parts_, ARRAY_SIZE(parts_));                                        \
	})
#define pb_packed(field, ...)                                                                      \
	({                                                                                         \
		uint64_t values_[] = { __VA_ARGS__ };                                              \
		pb_varints(field, values_, ARRAY_SIZE(values_));                                   \
	})

static inline byte_vec pb_event(uint64_t time_ns, uint32_t current, uint32_t flags, byte_vec fields)
{
	return pb_message(2, pb_number(1, time_ns), pb_number(2, current), pb_number(5, flags),
			  fields);
}

static inline byte_vec pb_switch(const char *prev, int prev_tid, int state, const char *next,
				 int next_tid)
{
	return pb_message(4, pb_text(1, prev), pb_number(2, prev_tid), pb_number(3, 120),
			  pb_number(4, state), pb_text(5, next), pb_number(6, next_tid),
			  pb_number(7, 120));
}

static inline byte_vec pb_waking(const char *name, int tid)
{
	return pb_message(20, pb_text(1, name), pb_number(2, tid), pb_number(3, 120),
			  pb_number(5, 0));
}

/* A whole packet. */
static inline byte_vec pb_bundle(uint32_t cpu, byte_vec contents)
{
	byte_vec bundle = pb_message(1, pb_number(1, cpu), contents);

	return pb_message(1, bundle, pb_number(10, 2));
}
