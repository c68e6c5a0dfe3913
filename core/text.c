// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/text.h"

#include <string.h>

#include "core/memory.h"

static bool is_printable(uint32_t code)
{
	bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
	bool layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	bool direction_mark = code == 0x061c || code == 0x200e || code == 0x200f;
	/* XML forbids these, so an SVG that Graphviz drew with one would not open. */
	bool no_character = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;

	return !control && !layout && !direction_mark && !no_character && code <= 0x10ffff;
}

/* The length of the printable character at text, or 0. */
static size_t printable_length(const unsigned char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = 0;
	uint32_t code;

	if (text[0] < 0x80)
		return is_printable(text[0]);
	while (text[0] & (0x80 >> length))
		length++;
	if (length < 2 || length > 4)
		return 0;
	code = text[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= smallest[length] && is_printable(code) ? length : 0;
}

void text_printable(char *out, size_t size, const char *text)
{
	size_t at = 0;

	while (text[at]) {
		size_t length = printable_length((const unsigned char *)text + at);

		if (at + MAX(length, 1) >= size)
			break;
		if (length)
			memmove(out + at, text + at, length);
		else
			out[at] = '?';
		at += MAX(length, 1);
	}
	out[at] = '\0';
}

struct name_text text_name(const char *name)
{
	static const char ellipsis[] = "...";
	struct name_text out;
	bool fits = strlen(name) < sizeof(out.text);

	text_printable(out.text, sizeof(out.text) - (fits ? 0 : strlen(ellipsis)), name);
	if (!fits)
		memcpy(out.text + strlen(out.text), ellipsis, sizeof(ellipsis));
	return out;
}

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* The length of a word whose brackets or spaces are part of a name, or 0. */
static size_t bracketed_word_length(const char *text)
{
	static const char *const words[] = { "(anonymous namespace)", "operator()", "operator " };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (starts_with(text, words[i]))
			return strlen(words[i]);
	}
	if (!starts_with(text, "operator"))
		return 0;
	return strlen("operator") + strspn(text + strlen("operator"), "<=>-");
}

void text_bare_function(char *out, size_t size, const char *function)
{
	size_t length = 0, literal = 0, closed = 0;
	int depth = 0;

	for (const char *at = function; *at && length + 1 < size; at++) {
		if (!depth && !literal)
			literal = bracketed_word_length(at);
		if (literal) {
			literal--;
			out[length++] = *at;
		} else if (*at == '<' || *at == '(') {
			if (!depth++ && *at == '<')
				out[length++] = *at;
		} else if (depth && (*at == '>' || *at == ')')) {
			if (!--depth && *at == '>')
				out[length++] = *at;
			closed = *at == ')' ? length : 0;
		} else if (!depth && *at == ' ' && length && closed == length) {
			at += strcspn(at + 1, ":"); /* " const", " [clone .cold]" */
		} else if (!depth && *at == ' ' && at[1] != '<') {
			length = 0; /* that was the type that a template returns */
		} else if (!depth) {
			out[length++] = *at;
		}
	}
	out[length] = '\0';
}

struct name_text text_function(const char *function)
{
	char bare[4 * sizeof(struct name_text)];

	text_bare_function(bare, sizeof(bare), function);
	return text_name(*bare && strpbrk(function, "<(") ? bare : function);
}

static struct short_text in_units(double value, double step, const char *const units[4])
{
	struct short_text out;
	int unit = 0, decimals;

	for (; unit < 3 && value >= step; unit++)
		value /= step;
	decimals = unit == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2;
	snprintf(out.text, sizeof(out.text), "%.*f %s", decimals, value, units[unit]);
	return out;
}

struct short_text text_duration(double ns)
{
	return in_units(ns, 1000, (const char *const[]){ "ns", "us", "ms", "s" });
}

struct short_text text_size(double bytes)
{
	return in_units(bytes, 1024, (const char *const[]){ "B", "KB", "MB", "GB" });
}

void text_buffer_open(struct text_buffer *buffer)
{
	buffer->out = open_memstream(&buffer->text, &buffer->size);
	if (!buffer->out)
		out_of_memory();
}

char *text_buffer_take(struct text_buffer *buffer)
{
	if (fclose(buffer->out) != 0)
		out_of_memory();
	return buffer->text;
}

char *shell_quote(const char *text)
{
	static const char plain[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./:-";
	struct text_buffer quoted;

	if (*text && !text[strspn(text, plain)])
		return must_strdup(text);
	text_buffer_open(&quoted);
	fputc('\'', quoted.out);
	for (; *text; text++)
		fprintf(quoted.out, *text == '\'' ? "'\\%c'" : "%c", *text);
	fputc('\'', quoted.out);
	return text_buffer_take(&quoted);
}
