// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/child.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_NS (5 * NS_PER_S)
#define POLL_US 2000

/* If the tracer dies first, the gate closes and the command is never run. */
static _Noreturn void wait_and_exec(int gate, char *const *argv, int stdout_fd, int stderr_fd)
{
	char go;

	signal(SIGTERM, SIG_DFL);
	if (stdout_fd)
		dup2(stdout_fd, STDOUT_FILENO);
	if (stderr_fd)
		dup2(stderr_fd, STDERR_FILENO);
	if (TEMP_FAILURE_RETRY(read(gate, &go, sizeof(go))) == sizeof(go)) {
		execvp(argv[0], argv);
		send(gate, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

struct error *child_prepare(struct child *child, char *const *argv, int stdout_fd, int stderr_fd)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_os(errno, "cannot run %s", argv[0]);
	pid = fork();
	close(ends[pid ? 1 : 0]);
	if (pid == 0)
		wait_and_exec(ends[1], argv, stdout_fd, stderr_fd);
	if (pid < 0) {
		close(ends[0]);
		return error_os(errno, "cannot run %s", argv[0]);
	}
	*child = (struct child){ .pid = pid, .running = true, .gate = ends[0] };
	return NULL;
}

struct error *child_release(struct child *child, const char *name)
{
	int errnum;
	bool failed;

	send(child->gate, "", 1, MSG_NOSIGNAL);
	failed = TEMP_FAILURE_RETRY(read(child->gate, &errnum, sizeof(errnum))) == sizeof(errnum);
	close(child->gate);
	if (failed)
		return error_new(
			"cannot run %s: %s; name an executable by its path, or one in $PATH", name,
			strerror(errnum));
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
