// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/c/symbols.h"

#include <ctype.h>

static bool is_letter_or_digit(char character)
{
	return isascii(character) && isalnum((unsigned char)character);
}

/* The prefix and the number keep it from every keyword and name of the C library. */
static struct symbol make_symbol(const char *prefix, size_t number, const char *name)
{
	struct symbol symbol;

	snprintf(symbol.text, sizeof(symbol.text), "%s%zu_%.15s", prefix, number, name);
	for (char *character = symbol.text; *character; character++)
		*character = is_letter_or_digit(*character) ? *character : '_';
	return symbol;
}

struct symbol task_symbol(const struct scope *scope, size_t task)
{
	return make_symbol("t", scope->first_task + task, scope->names[task].text);
}

struct symbol channel_symbol(const struct scope *scope, size_t channel)
{
	uint32_t receiver = scope->component->channels.at[channel].receiver;

	return make_symbol(scope->component->channels.at[channel].kind == CHANNEL_BIRTH ? "new"
											: "q",
			   scope->first_channel + channel,
			   receiver == NONE ? "shared" : scope->names[receiver].text);
}

static bool is_harmless(char character)
{
	return is_letter_or_digit(character) || strchr(" ,-.:_", character);
}

void print_c_comment(FILE *out, const char *text)
{
	fputs("\n/* ", out);
	for (; *text; text++)
		fputc(is_harmless(*text) ? *text : '_', out);
	fputs(" */\n", out);
}

void print_c_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (; *text; text++) {
		if (is_harmless(*text))
			fputc(*text, out);
		else
			fprintf(out, "\\%03o", (unsigned char)*text);
	}
	fputc('"', out);
}
