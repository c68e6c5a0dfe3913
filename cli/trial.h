// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs an rt-app file under the tracer, and observes what its threads did. */
#pragma once

#include "model/metrics/observation.h"

/* A command to trace. Tracing is handed in from outside, since a build may lack BPF. */
struct recording {
	char *const *command;
	int64_t limit_ns;
	int trace_fd, log_fd; /* where the trace, and the command's own output, go */
	int status;	      /* set: as from waitpid() */
	bool cut_short;	      /* set: it was ended at the limit */
};

struct tester {
	const char *program;
	struct error *(*record)(struct recording *recording);
	const struct grouping *original;
	const struct notifier *notifier;
};

/* A file that plays for ever is observed for `fallback_ns`. observation_deinit() is due either way.
 */
struct error *try_file(const struct tester *tester, const char *path, int64_t fallback_ns,
		       struct observation *observation);

/* The same for a file's text. */
struct error *try_text(const struct tester *tester, const char *text,
		       struct observation *observation);
