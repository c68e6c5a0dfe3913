// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/c/source.h"

#include <ctype.h>

enum {
	COLUMNS = 120,
	TAB_COLUMNS = 8,
	MOST_NESTED = 8
};

static bool is_letter_or_digit(char character)
{
	return isascii(character) && isalnum((unsigned char)character);
}

static bool is_harmless(char character)
{
	return is_letter_or_digit(character) || strchr(" ,-.:_'", character);
}

struct c_text c_symbol(char prefix, size_t number, const char *name)
{
	struct c_text symbol;

	snprintf(symbol.text, sizeof(symbol.text), "%c%zu_%.15s", prefix, number, name);
	for (char *character = symbol.text; *character; character++)
		*character = is_letter_or_digit(*character) ? *character : '_';
	return symbol;
}

struct c_text c_string(const char *name)
{
	struct c_text string = { "\"" };
	size_t length = 1;

	for (; *name; name++)
		length += snprintf(string.text + length, sizeof(string.text) - length,
				   is_harmless(*name) ? "%c" : "\\%03o", (unsigned char)*name);
	string.text[length] = '"';
	return string;
}

void c_print_comment(FILE *out, const char *text)
{
	fputs("\n/* ", out);
	for (size_t i = 0; text[i] && i < COLUMNS - sizeof("/*  */"); i++)
		fputc(is_harmless(text[i]) ? text[i] : '_', out);
	fputs(" */\n", out);
}

/* With these escaped, no name can end the comment, open another, or hold a trigraph. */
void c_print_json(FILE *out, const char *json)
{
	bool is_in_string = false;
	size_t column = TAB_COLUMNS;

	for (const char *next = json; *next; next++) {
		column += *next == '/' || *next == '?' ? fprintf(out, "\\u%04x", *next)
						       : fprintf(out, "%c", *next);
		if (*next == '\\')
			column += fprintf(out, "%c", *++next);
		else if (*next == '"')
			is_in_string = !is_in_string;
		else if (!is_in_string && strchr(",{", *next) &&
			 column + strcspn(next + 1, ",") + 2 > COLUMNS - TAB_COLUMNS)
			column = fprintf(out, "\n   ");
	}
}

bool c_lines_fit(const struct c_lines *lines, size_t length)
{
	return lines->column + 1 + length <= COLUMNS;
}

void c_lines_break(struct c_lines *lines)
{
	if (lines->column)
		fputc('\n', lines->out);
	lines->column = 0;
}

void c_lines_add(struct c_lines *lines, const char *word)
{
	if (!c_lines_fit(lines, strlen(word)))
		c_lines_break(lines);
	fprintf(lines->out, "%c%s", lines->column ? ' ' : '\t', word);
	lines->column += (lines->column ? 1 : TAB_COLUMNS) + strlen(word);
}

void c_print_used(FILE *out, const char *source, const char *features)
{
	AUTO_FREE char *copy = must_strdup(source);
	bool is_used[MOST_NESTED] = { true }, was_blank = true, is_compilers = false;
	char feature[32] = " ";
	int depth = 0;

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		/* A condition on the architecture stays, and holds no other. */
		bool stays =
			is_compilers || strncmp(line, "#if defined", strlen("#if defined")) == 0;

		is_compilers = stays && strcmp(line, "#endif") != 0;
		if (sscanf(line, "#if USES_%28s", feature + 1) == 1) {
			memcpy(feature + strlen(feature), " ", 2);
			is_used[depth + 1] = is_used[depth] && strstr(features, feature);
			depth++;
		} else if (!stays && strcmp(line, "#else") == 0) {
			is_used[depth] = is_used[depth - 1] && !is_used[depth];
		} else if (!stays && strcmp(line, "#endif") == 0) {
			depth--;
		} else if (is_used[depth] && !strstr(line, "SPDX") && (*line || !was_blank)) {
			fprintf(out, "%s\n", line);
			was_blank = !*line;
		}
	}
}
