// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/json_place.h"

#include <string.h>

size_t text_line_at(const char *text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
	return line;
}

/* The end of the string, the comment or the single character at `at`. */
static const char *skip_token(const char *at)
{
	const char *end = at + 1;

	if (strncmp(at, "//", 2) == 0)
		return strchrnul(at, '\n');
	if (strncmp(at, "/*", 2) == 0) {
		end = strstr(at + 2, "*/");
		return end ? end + 2 : at + strlen(at);
	}
	if (*at != '"' && *at != '\'')
		return end;
	while (*end && *end != *at)
		end += 1 + (*end == '\\' && end[1]);
	return end + (*end != '\0');
}

static bool is_key(const char *token, const char *end, const char *key)
{
	return (size_t)(end - token) == strlen(key) + 2 && (*token == '"' || *token == '\'') &&
	       strncmp(token + 1, key, strlen(key)) == 0 && end[strspn(end, " \t\r\n")] == ':';
}

size_t json_place_line(const struct json_place *place, const char *text)
{
	size_t depth = 0, matched = 0;
	const char *found = NULL;

	for (const char *at = text, *end; *at && matched < place->depth; at = end) {
		end = skip_token(at);
		if (*at == '{' || *at == '[') {
			depth++;
		} else if (*at == '}' || *at == ']') {
			if (--depth <= matched)
				break;
		} else if (depth == matched + 1 && is_key(at, end, place->keys[matched])) {
			found = at;
			matched++;
		}
	}
	return found ? text_line_at(text, found - text) : 0;
}
