// SPDX-License-Identifier: GPL-2.0-or-later
/* All that goes to standard error. */
#pragma once

#include "cli/command.h"

extern const struct notifier terminal;

/* Shows and frees the error, if there is one, and gives the status to exit with. */
enum exit_status terminal_finish(struct error *error);

/* The same for a mistake on the command line. The command is NULL before one is known. */
enum exit_status terminal_usage(const struct command *command, struct error *error);
