// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/json_file.h"

#include <ctype.h>
#include <sys/stat.h>

#include "core/file.h"
#include "core/memory.h"
#include "replay/json_place.h"

#define UTF8_BOM "\xef\xbb\xbf"

const char *json_file_name(const char *path)
{
	return strcmp(path, "-") == 0 ? "standard input" : path;
}

json_object *json_member(json_object *object, const char *key, json_type type)
{
	json_object *member = NULL;

	json_object_object_get_ex(object, key, &member);
	return json_object_is_type(member, type) ? member : NULL;
}

size_t text_bom_size(const char *text)
{
	return strncmp(text, UTF8_BOM, strlen(UTF8_BOM)) == 0 ? strlen(UTF8_BOM) : 0;
}

static bool is_utf16(const char *text)
{
	return strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
}

/* No string of JSON has a line break in it. */
bool text_is_c(const char *text)
{
	return strncmp(text, "#include", strlen("#include")) == 0 || strstr(text, "\n#include") ||
	       strstr(text, "\r#include");
}

static struct error *explain(const char *text, size_t size, size_t offset, const char *name,
			     const char *fault)
{
	if (is_utf16(text))
		return error_new("%s is in UTF-16; save it as UTF-8", name);
	if (strlen(text) < size)
		return error_coded(ERROR_NOT_JSON, "%s is not a text file", name);
	if (!text[strspn(text, " \t\r\n")])
		return error_new("%s is empty", name);
	if (text_is_c(text))
		return error_coded(ERROR_NOT_JSON, "%s is a C file", name);
	return error_new("%s, line %zu: not valid JSON: %s", name,
			 text_line_at(text, MIN(offset, size - 1)), fault);
}

struct error *json_file_parse(const char *text, size_t size, const char *name, json_object **root)
{
	json_tokener *tokener = json_tokener_new();
	enum json_tokener_error fault;
	const char *repeated, *repeated_end = NULL;
	size_t end;

	size -= text_bom_size(text);
	text += text_bom_size(text);
	/* With the final NUL, json-c can tell a file that is cut short. */
	*root = json_tokener_parse_ex(tokener, text, (int)size + 1);
	fault = json_tokener_get_error(tokener);
	end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	if (fault != json_tokener_success)
		return explain(text, size, end, name, json_tokener_error_desc(fault));
	if (!json_object_is_type(*root, json_type_object))
		return explain(text, size, 0, name, "an object expected");
	/* One brace too many would otherwise drop the rest of the file unnoticed. */
	if (end < size && text[end] && text[end] != '\x1a')
		return explain(text, size, end, name, "text after the last closing brace");
	repeated = json_find_repeated_key(text, &repeated_end);
	if (repeated)
		return error_new(
			"%s, line %zu: the key %.*s is repeated, and only one of the two would count; number them, as in run0 and run1",
			name, text_line_at(text, repeated - text),
			(int)MIN(repeated_end - repeated, 100), repeated);
	return NULL;
}

struct error *json_file_read(const char *path, json_object **root)
{
	AUTO_FREE char *text = NULL;
	size_t size = 0;

	TRY(file_read_input(path, json_file_name(path), &text, &size));
	return json_file_parse(text, size, json_file_name(path), root);
}

bool json_file_recognise(const char *path)
{
	char head[256] = "";
	const char *first;
	struct stat status;
	FILE *file;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || !(file = fopen(path, "re")))
		return false;
	head[fread(head, 1, sizeof(head) - 1, file)] = '\0';
	fclose(file);
	for (first = head + text_bom_size(head); isspace((unsigned char)*first);)
		first++;
	return *first == '{' || *first == '/' || is_utf16(head);
}
