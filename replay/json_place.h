// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a member is in a JSON file: json-c keeps no lines. */
#pragma once

#include "core/util.h"

enum {
	PLACE_MAX_DEPTH = 5
};

/* The keys that lead to it from the root. */
struct json_place {
	const char *keys[PLACE_MAX_DEPTH];
	size_t depth;
};

/* Keeps the first `depth` keys, and adds one. */
static inline void json_place_enter(struct json_place *place, size_t depth, const char *key)
{
	place->keys[depth] = key;
	place->depth = depth + 1;
}

/* Its line in the text, which must parse; failing that, its nearest parent's; or 0. */
size_t json_place_line(const struct json_place *place, const char *text);

/* The line, from 1, that this offset is in. */
size_t text_line_at(const char *text, size_t offset);

/* The first key that its object has had before, in text that parses; or NULL. It runs to *end. */
const char *json_find_repeated_key(const char *text, const char **end);
