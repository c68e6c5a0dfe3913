// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <string.h>

#include "cli/terminal.h"

static const struct command *const commands[] = {
	&trace_command,	  &import_command, &report_command,  &emit_command,
	&run_command,	  &advise_command, &apply_command,   &verify_command,
	&compare_command, &bench_command,  &overhead_command
};

static void print_overview(void)
{
	puts("Usage: wlsynth COMMAND [OPTION...]\n\n"
	     "Traces a program's threads and writes an rt-app file that behaves like it:\n\n"
	     "    wlsynth trace --tgid N -d 30 -o trace.bin\n"
	     "    wlsynth emit trace.bin > app.json\n"
	     "    rt-app app.json          # plays it\n"
	     "    wlsynth run app.json     # plays it, and scores it\n\n"
	     "Commands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
	puts("\n'wlsynth COMMAND --help' describes a command; 'wlsynth --version' prints the version.");
}

static bool is_help(const char *argument)
{
	return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		if (is_help(argv[i])) {
			fputs(command->help, stdout);
			return STATUS_DONE;
		}
	}
	return command->run(argc, argv);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return terminal_usage(NULL, error_new("name a command"));
	/* 'wlsynth help trace' means 'wlsynth trace --help'. */
	if (argc > 2 && strcmp(argv[1], "help") == 0) {
		argv[1] = argv[2];
		argv[2] = "--help";
	}
	if (is_help(argv[1]) || strcmp(argv[1], "help") == 0) {
		print_overview();
		return STATUS_DONE;
	}
	if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
		puts("wlsynth " WLSYNTH_VERSION);
		return STATUS_DONE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[1], commands[i]->name) == 0)
			return run(commands[i], argc - 1, argv + 1);
	}
	return terminal_usage(NULL, error_new("unknown command '%s'", argv[1]));
}
