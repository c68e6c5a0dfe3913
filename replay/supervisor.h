// SPDX-License-Identifier: GPL-2.0-or-later
/* Watches a running rt-app: shows progress, and holds its threads to a setting. */
#pragma once

#include <signal.h>

#include "replay/plan_file.h"
#include "replay/process.h"

struct supervision {
	int64_t warm_up_ns;
	const volatile sig_atomic_t *stop; /* above 0 once the user has asked for that */
	const struct notifier *notifier;
	const char *activity; /* for the progress line */
	int64_t later_ns;     /* what is still to be played after this */
};

/* Returns once rt-app has ended. On an error, it kills rt-app. */
struct error *supervise(struct process *rtapp, const struct plan_file *file,
			const struct supervision *supervision);
