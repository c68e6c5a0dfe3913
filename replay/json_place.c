// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/json_place.h"

#include "core/json.h"
#include "core/memory.h"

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

const char *json_find_repeated_key(const char *text, const char **end)
{
	CLEANUP(json_release)
	json_object *open = json_object_new_array(); /* each object's keys so far */
	const char *string = NULL, *string_end = NULL;

	for (const char *at = text, *next; *at; at = next) {
		size_t depth = json_object_array_length(open);

		next = skip_token(at);
		if (*at == '"' || *at == '\'') {
			string = at;
			string_end = next;
		} else if (*at == '{') {
			json_add_object(open, NULL);
		} else if (*at == '}' && depth) {
			json_object_array_del_idx(open, depth - 1, 1);
		} else if (*at == ':' && string && depth) {
			AUTO_FREE char *spelled =
				must_printf("%.*s", (int)(string_end - string), string);
			CLEANUP(json_release) json_object *key = json_tokener_parse(spelled);
			json_object *keys = json_object_array_get_idx(open, depth - 1);

			*end = string_end;
			if (json_object_object_get_ex(keys, json_object_get_string(key) ?: spelled,
						      NULL))
				return string;
			json_add(keys, json_object_get_string(key) ?: spelled, NULL);
		}
	}
	return NULL;
}
