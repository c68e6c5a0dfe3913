// SPDX-License-Identifier: GPL-2.0-or-later
/* The command that is being traced. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "core/error.h"

/* All zeroes is no command. */
struct child {
	pid_t pid;
	bool running;
	int status; /* as from waitpid() */
};

/* Returns once it has been exec'd. A descriptor of 0 leaves that stream as it is. */
struct error *child_start(struct child *child, char *const *argv, int stdout_fd, int stderr_fd);

/* Collects its status if it has exited. */
void child_poll(struct child *child);

/* Sends SIGTERM and waits a while, or until *stop changes. It may then still be running. */
void child_terminate(struct child *child, const volatile sig_atomic_t *stop);
