// SPDX-License-Identifier: GPL-2.0-or-later
/* Traces a command for `verify`. */
#pragma once

#include <signal.h>

#include "core/error.h"

struct recording {
	char *const *command;
	char **environment;
	const char *activity; /* for the progress line */
	int64_t limit_ns;
	const volatile sig_atomic_t *stop;
	int trace_fd, log_fd; /* where the trace, and the command's own output, go */
	int status;	      /* set: as from waitpid() */
	bool cut_short;	      /* set: it was ended at the limit */
};

/* Fails, with the remedy, if this process may not trace. */
struct error *check_can_record(void);
struct error *record_command(struct recording *recording);
