// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/advice.h"
#include "cli/signals.h"
#include "core/memory.h"
#include "core/text.h"

#define ERASE_LINE "\r\033[K"
#define RED "\033[1;31m"
#define YELLOW "\033[1;33m"
#define PLAIN "\033[0m"

static bool is_interactive(void)
{
	const char *term = getenv("TERM");

	return isatty(STDERR_FILENO) && !(term && strcmp(term, "dumb") == 0);
}

/* Messages quote file and thread names, so each is made printable first. */
static void print_line(const char *colour, const char *label, const char *message, const char *end)
{
	const char *no_color = getenv("NO_COLOR");
	bool interactive = is_interactive();
	bool coloured = *colour && interactive && !(no_color && *no_color);
	char printable[sizeof(struct error)];

	text_printable(printable, sizeof(printable), message);
	fprintf(stderr, "%swlsynth: %s%s%s%s%s", interactive ? ERASE_LINE : "",
		coloured ? colour : "", label, coloured ? PLAIN : "", printable, end);
}

static void show(void *context, enum notice_kind kind, enum error_code code, const char *message)
{
	AUTO_FREE char *advised = with_advice(code, message);

	(void)context;
	if (kind == NOTICE_WARNING)
		print_line(YELLOW, "warning: ", advised, "\n");
	else if (kind == NOTICE_NOTE)
		print_line("", "", advised, "\n");
	else if (is_interactive() && *message)
		print_line("", "", message, "");
	else if (is_interactive())
		fputs(ERASE_LINE, stderr);
}

const struct notifier terminal = { .show = show };

enum exit_status terminal_finish(struct error *error)
{
	AUTO_FREE char *advised = NULL;

	if (!error)
		return STATUS_DONE;
	if (error->errnum == EPIPE)
		end_as_by_sigpipe();
	advised = with_advice(error->code, error->message);
	print_line(RED, "error: ", advised, "\n");
	error_free(error);
	return STATUS_FAILED;
}

enum exit_status terminal_usage(const struct command *command, struct error *error)
{
	terminal_finish(error_new("%s; see 'wlsynth %s%s--help'", error->message,
				  command ? command->name : "", command ? " " : ""));
	error_free(error);
	return STATUS_USAGE;
}
