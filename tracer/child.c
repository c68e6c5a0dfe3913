// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/child.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_NS (5 * NS_PER_S)
#define POLL_US 2000

struct error *child_start(struct child *child, char *const *argv, int stdout_fd, int stderr_fd)
{
	posix_spawn_file_actions_t actions;
	int errnum;

	posix_spawn_file_actions_init(&actions);
	if (stdout_fd)
		posix_spawn_file_actions_adddup2(&actions, stdout_fd, STDOUT_FILENO);
	if (stderr_fd)
		posix_spawn_file_actions_adddup2(&actions, stderr_fd, STDERR_FILENO);
	errnum = posix_spawnp(&child->pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (errnum)
		return error_new(
			"cannot run %s: %s; name an executable by its path, or one in $PATH",
			argv[0], strerror(errnum));
	child->running = true;
	return NULL;
}

void child_poll(struct child *child)
{
	if (child->running && waitpid(child->pid, &child->status, WNOHANG) != 0)
		child->running = false;
}

void child_terminate(struct child *child, const volatile sig_atomic_t *stop)
{
	int64_t limit_ns = monotonic_ns() + PATIENCE_NS;
	sig_atomic_t stops = stop ? *stop : 0;

	if (child->running)
		kill(child->pid, SIGTERM);
	while (child->running && monotonic_ns() < limit_ns && (!stop || *stop == stops)) {
		usleep(POLL_US);
		child_poll(child);
	}
}
