// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/tracefs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/mount.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"
#include "core/memory.h"

#define SWEEP_PATIENCE_NS (60 * NS_PER_S)
#define SWEEP_RETRY_US 10000

/* Where the machine has not mounted it, this mount is attached nowhere and goes with its user. */
static int open_tracefs(void)
{
	CLEANUP(close_fd) int context = -1;

	if (access("/sys/kernel/tracing/uprobe_events", W_OK) == 0)
		return open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);
	context = syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
}

/* Without O_APPEND, a truncation would remove everyone's definitions. */
static int open_definitions(const struct tracefs *tracefs)
{
	return openat(tracefs->directory_fd, "uprobe_events", O_WRONLY | O_APPEND | O_CLOEXEC);
}

static bool command(const struct tracefs *tracefs, const char *line)
{
	CLEANUP(close_fd) int fd = open_definitions(tracefs);

	return fd >= 0 && write(fd, line, strlen(line)) > 0;
}

static DIR *open_events(const struct tracefs *tracefs, const char *group)
{
	AUTO_FREE char *path = must_printf("events/%s", group);
	int fd = openat(tracefs->directory_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? NULL : fdopendir(fd);
}

/* Returns how many events it found, since a directory that changes may not be listed whole. */
static int remove_group(const struct tracefs *tracefs, const char *group)
{
	DIR *events = open_events(tracefs, group);
	const struct dirent *entry;
	int found = 0;

	if (!events)
		return 0;
	while ((entry = readdir(events))) {
		AUTO_FREE char *line = must_printf("-:%s/%s\n", group, entry->d_name);

		if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
			found += command(tracefs, line) || errno == EBUSY;
	}
	closedir(events);
	return found;
}

/* Groups are named for their author: its PID namespace, then its id there. */
static char *group_prefix(void)
{
	struct stat space = { 0 };

	stat("/proc/self/ns/pid", &space);
	return must_printf("wlsynth_%ju_", (uintmax_t)space.st_ino);
}

/* For when a sweeper was killed along with its tracer. */
static void remove_orphans(const struct tracefs *tracefs, const char *prefix)
{
	DIR *groups = open_events(tracefs, ".");
	const struct dirent *entry;

	if (!groups)
		return;
	while ((entry = readdir(groups))) {
		pid_t author;

		if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0)
			continue;
		author = strtol(entry->d_name + strlen(prefix), NULL, 10);
		if (author == getpid() || (kill(author, 0) < 0 && errno == ESRCH))
			remove_group(tracefs, entry->d_name);
	}
	closedir(groups);
}

/* The tracer's perf events may take a while to close, and until then the definitions are busy. */
static void remove_own_group(const struct tracefs *tracefs)
{
	int64_t limit_ns = monotonic_ns() + SWEEP_PATIENCE_NS;

	while (remove_group(tracefs, tracefs->group) && monotonic_ns() < limit_ns)
		usleep(SWEEP_RETRY_US);
}

/* It has its own session and name, so that what is aimed at the tracer passes it by. */
__attribute__((noreturn)) static void be_sweeper(struct tracefs *tracefs, int lifeline_fd)
{
	sigset_t signals;
	char byte;

	sigfillset(&signals);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	setsid();
	prctl(PR_SET_NAME, "uprobe-sweeper");
	dup2(lifeline_fd, STDIN_FILENO);
	tracefs->directory_fd = dup2(tracefs->directory_fd, STDOUT_FILENO);
	syscall(SYS_close_range, STDERR_FILENO, ~0U, 0);
	while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
		;
	remove_own_group(tracefs);
	_exit(0);
}

static struct error *start_sweeper(struct tracefs *tracefs)
{
	CLEANUP(close_fd) int read_end = -1;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_os(errno, "cannot make a pipe");
	read_end = ends[0];
	tracefs->lifeline_fd = ends[1];
	tracefs->sweeper = fork();
	if (tracefs->sweeper == 0)
		be_sweeper(tracefs, read_end);
	return tracefs->sweeper < 0 ? error_os(errno, "cannot start a process") : NULL;
}

static struct error *set_up(struct tracefs *tracefs)
{
	CLEANUP(close_fd) int fd = -1;
	AUTO_FREE char *prefix = group_prefix();

	if (access("/proc/self/fd", F_OK) < 0)
		return error_coded(ERROR_NO_UPROBES, "tracing allocations needs /proc; mount it");
	tracefs->directory_fd = open_tracefs();
	if (tracefs->directory_fd >= 0)
		fd = open_definitions(tracefs);
	if (fd < 0 && (errno == ENOENT || errno == ENODEV))
		return error_coded(
			ERROR_NO_UPROBES,
			"the kernel has no uprobes, which tracing allocations needs; boot one built with CONFIG_UPROBE_EVENTS=y");
	if (fd < 0)
		return error_coded(
			ERROR_NO_UPROBES,
			"tracing allocations needs to define uprobes in tracefs (%s); run it as root, on a kernel that is not locked down",
			strerror(errno));
	snprintf(tracefs->group, sizeof(tracefs->group), "%s%d", prefix, getpid());
	remove_orphans(tracefs, prefix);
	return start_sweeper(tracefs);
}

struct error *tracefs_init(struct tracefs *tracefs)
{
	struct error *error;

	*tracefs = (struct tracefs){ .directory_fd = -1, .lifeline_fd = -1 };
	error = set_up(tracefs);
	if (error)
		tracefs_deinit(tracefs);
	return error;
}

void tracefs_deinit(struct tracefs *tracefs)
{
	/* A command that is still held before its exec has the lifeline too, so do not rely on it.
	 */
	if (tracefs->sweeper > 0) {
		remove_own_group(tracefs);
		kill(tracefs->sweeper, SIGKILL);
		while (waitpid(tracefs->sweeper, NULL, 0) < 0 && errno == EINTR)
			;
	}
	close_fd(&tracefs->lifeline_fd);
	close_fd(&tracefs->directory_fd);
	*tracefs = (struct tracefs){ .directory_fd = -1, .lifeline_fd = -1 };
}

bool tracefs_define(const struct tracefs *tracefs, const char *event, bool on_return, int fd,
		    uint64_t offset)
{
	AUTO_FREE char *line =
		must_printf("%c:%s/%s /proc/self/fd/%d:0x%" PRIx64 "\n", on_return ? 'r' : 'p',
			    tracefs->group, event, fd, offset);

	return command(tracefs, line);
}

uint32_t tracefs_event_id(const struct tracefs *tracefs, const char *event)
{
	AUTO_FREE char *path = must_printf("/proc/self/fd/%d/events/%s/%s/id",
					   tracefs->directory_fd, tracefs->group, event);
	AUTO_FREE char *id = file_read_text(path);

	return id ? strtoul(id, NULL, 10) : 0;
}
