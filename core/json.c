// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/json.h"

#include "core/memory.h"
#include "core/text.h"

void json_add(json_object *parent, const char *key, json_object *value)
{
	if (key)
		json_object_object_add(parent, key, value);
	else
		json_object_array_add(parent, value);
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

const char *json_compact(json_object *value)
{
	return json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN |
							     JSON_C_TO_STRING_NOSLASHESCAPE);
}

/* json-c keeps a value's text for as long as the value lives, so a wrapper is printed instead. */
static void print_compact(FILE *out, json_object *value)
{
	CLEANUP(json_release) json_object *wrapper = json_object_new_array();
	const char *text;

	json_add(wrapper, NULL, json_object_get(value));
	text = json_compact(wrapper) ?: "[null]"; /* json-c gives up at 2 GiB */
	fwrite(text + 1, 1, strlen(text) - 2, out);
}

static size_t count_rows(json_object *value)
{
	return json_object_is_type(value, json_type_array) ? json_object_array_length(value) : 0;
}

static void print_rows(FILE *out, json_object *value, int indent)
{
	size_t rows = count_rows(value);

	for (size_t i = 0; i < rows; i++) {
		fprintf(out, "%c\n%*s", i ? ',' : '[', indent + 2, "");
		print_compact(out, json_object_array_get_idx(value, i));
	}
	if (rows)
		fprintf(out, "\n%*s]", indent, "");
	else
		print_compact(out, value);
}

static bool holds_only_arrays(json_object *object)
{
	if (!json_object_is_type(object, json_type_object))
		return false;
	for (struct lh_entry *entry = json_object_get_object(object)->head; entry;
	     entry = entry->next) {
		if (!json_object_is_type(lh_entry_v(entry), json_type_array))
			return false;
	}
	return true;
}

static void print_members(FILE *out, json_object *object, int indent,
			  void (*print)(FILE *, json_object *, int))
{
	const char *separator = "";

	fputc('{', out);
	json_object_object_foreach(object, key, value) {
		fprintf(out, "%s\n%*s\"%s\": ", separator, indent + 2, "", key);
		print(out, value, indent + 2);
		separator = ",";
	}
	fprintf(out, "\n%*s}", indent, "");
}

static void print_section(FILE *out, json_object *value, int indent)
{
	if (holds_only_arrays(value))
		print_members(out, value, indent, print_rows);
	else
		print_rows(out, value, indent);
}

void json_print_by_rows(FILE *out, json_object *object)
{
	print_members(out, object, 0, print_section);
	fputc('\n', out);
}

void json_release(json_object **value)
{
	json_object_put(*value);
}
