// SPDX-License-Identifier: GPL-2.0-or-later
/* With -DWLSYNTH_BPF=OFF, this stands in for all that needs the tracer. */
#include "cli/terminal.h"

#define NEEDS_BPF "needs a wlsynth built with BPF, and this one has -DWLSYNTH_BPF=OFF"

static enum exit_status refuse(int argc, char **argv)
{
	(void)argc;
	(void)argv;
	return terminal_finish(
		error_new("tracing " NEEDS_BPF "; trace with another, or use 'wlsynth import'"));
}

#define ABSENT(verb)                                                                               \
	const struct command verb##_command = {                                                    \
		.name = #verb,                                                                     \
		.summary = "(not in this build, which has no BPF)",                                \
		.help = "wlsynth " #verb " " NEEDS_BPF ".\n",                                      \
		.run = refuse,                                                                     \
	}

ABSENT(trace);
ABSENT(verify);
ABSENT(bench);
ABSENT(overhead);
