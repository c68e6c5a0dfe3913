// SPDX-License-Identifier: GPL-2.0-or-later
/* What main knows of a command. */
#pragma once

#include "core/error.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_ABOVE_MAX_ERROR = 3,
	STATUS_INCONCLUSIVE = 125, /* which git bisect run skips */
};

struct command {
	const char *name;
	const char *summary;
	const char *help;
	/* argv[0] is the command's name. */
	enum exit_status (*run)(int argc, char **argv);
};

extern const struct command trace_command;
extern const struct command import_command;
extern const struct command report_command;
extern const struct command emit_command;
extern const struct command run_command;
extern const struct command advise_command;
extern const struct command apply_command;
extern const struct command verify_command;
extern const struct command compare_command;
extern const struct command bench_command;
extern const struct command overhead_command;
