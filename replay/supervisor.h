// SPDX-License-Identifier: GPL-2.0-or-later
/* Watches a running player: shows progress, holds its threads to a setting, and reads their usage.
 */
#pragma once

#include <signal.h>

#include "replay/process.h"
#include "replay/threads.h"

struct supervision {
	const struct setting *setting;
	const played_task_vec *tasks;
	int64_t warm_up_ns, duration_ns; /* both 0 for a program, which is scored whole */
	int64_t settling_ns;	 /* for which new threads may still set parameters of their own */
	int64_t timeout_ns;	 /* of a program */
	const char *last_thread; /* if not NULL, the player starts once this one is there */
	int cgroup_fd;		 /* for the player to join, or 0 */
	pid_t beside;		 /* or 0 */
	int watchdog_fd;	 /* or 0 */
	const volatile sig_atomic_t *stop; /* above 0 once the user has asked for that */
	const struct notifier *notifier;
	const char *activity; /* for the progress line */
	int64_t later_ns;     /* what is still to be played after this */
};

/* What became of one play. */
struct outcome {
	struct score score;
	usage_vec groups; /* each a second */
};

/* Returns once the player has ended, and has ended it after an error. */
struct error *supervise(struct process *player, const struct supervision *supervision,
			struct outcome *outcome);

/* Starts a player under the setting's CPUs and quota. */
struct error *supervised_start(struct process *player, struct process_options options,
			       const struct supervision *supervision);
