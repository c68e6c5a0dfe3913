// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs an rt-app file under the tracer, and observes what its threads did. */
#pragma once

#include "emit/plan.h"
#include "model/metrics/observation.h"

/* A command to trace. Tracing is handed in from outside, so that this library needs no BPF. */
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

/* The same for a script from plan_assemble(). */
struct error *try_script(const struct tester *tester, const struct script *script,
			 const struct file_settings *settings, struct observation *observation);
