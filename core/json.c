// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/json.h"

#include <errno.h>

#include "core/memory.h"
#include "core/text.h"

json_object *json_made(json_object *value)
{
	if (!value)
		out_of_memory();
	return value;
}

void json_add(json_object *parent, const char *key, json_object *value)
{
	if (key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value))
		out_of_memory();
}

void json_add_int(json_object *parent, const char *key, int64_t value)
{
	json_add(parent, key, json_object_new_int64(value));
}

void json_add_bool(json_object *parent, const char *key, bool value)
{
	json_add(parent, key, json_object_new_boolean(value));
}

void json_add_real(json_object *parent, const char *key, double value)
{
	AUTO_FREE char *text = must_printf("%.6f", value);

	json_add(parent, key, json_object_new_double_s(value, text));
}

void json_add_text(json_object *parent, const char *key, const char *text)
{
	AUTO_FREE char *printable = must_strdup(text);

	text_printable(printable, strlen(text) + 1, text);
	json_add(parent, key, json_object_new_string(printable));
}

json_object *json_add_object(json_object *parent, const char *key)
{
	json_object *object = json_object_new_object();

	json_add(parent, key, object);
	return object;
}

json_object *json_add_array(json_object *parent, const char *key)
{
	json_object *array = json_object_new_array();

	json_add(parent, key, array);
	return array;
}

/* json-c leaves out a piece that finds no room, and goes on: only errno tells. */
const char *json_text(json_object *value, int flags)
{
	const char *text;

	errno = 0;
	text = json_object_to_json_string_ext(value, flags | JSON_C_TO_STRING_NOSLASHESCAPE);
	if (!text || errno == ENOMEM || errno == EFBIG)
		out_of_memory();
	return text;
}

const char *json_compact(json_object *value)
{
	return json_text(value, JSON_C_TO_STRING_PLAIN);
}

void json_print_by_rows(FILE *out, json_object *object)
{
	fputs(json_text(object, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED), out);
	fputc('\n', out);
}

json_object *json_on_one_line(json_object *value)
{
	json_object *line = json_object_new_boolean(true);

	json_object_set_serializer(line, json_object_userdata_to_json_string,
				   must_strdup(json_compact(value)), json_object_free_userdata);
	json_object_put(value);
	return line;
}

void json_release(json_object **value)
{
	json_object_put(*value);
}
