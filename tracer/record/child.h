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
	int gate;   /* a socket to it, until it has been exec'd */
};

/* Forks it, and holds it before its exec. A descriptor of 0 leaves that stream as it is. */
struct error *child_prepare(struct child *child, char *const *argv, int stdout_fd, int stderr_fd);

/* Returns once it has been exec'd. */
struct error *child_release(struct child *child, const char *name);

/* Collects its status if it has exited. */
void child_poll(struct child *child);

/* Sends SIGTERM and waits a while, or until *stop changes. It may then still be running. */
void child_terminate(struct child *child, const volatile sig_atomic_t *stop);
