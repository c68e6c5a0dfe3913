// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"

#define GROUP_POLL_NS (5 * NS_PER_MS)
#define KILL_PATIENCE_NS (10 * NS_PER_S)

enum {
	MOST_GENERATIONS = 32
};

/* Returns only on failure. Never setsid(): autogroup would give the child a CPU share of its own.
 */
static void become(const struct process_options *options, pid_t parent)
{
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	pid_t self = getpid();
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent ||
	    dup2(options->output_fd, STDOUT_FILENO) < 0 ||
	    dup2(options->output_fd, STDERR_FILENO) < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
	    (options->own_group && setpgid(0, 0) < 0) ||
	    (options->own_group && options->watchdog_fd &&
	     write(options->watchdog_fd, &self, sizeof(self)) < 0) ||
	    (options->cgroup_fd && write(options->cgroup_fd, "0", 1) < 0) ||
	    (options->resets_policy &&
	     sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }) < 0) ||
	    (options->folder && chdir(options->folder) < 0) ||
	    (options->cpus && sched_setaffinity(0, sizeof(cpu_set_t), options->cpus) < 0))
		return;
	/* The supervisor applies it again, and reports a refusal. */
	if (options->params)
		error_free(params_apply(options->params, 0, ""));
	alarm(options->lifetime_s);
	execvpe(options->argv[0], options->argv, options->environment ?: environ);
}

struct error *process_start(struct process *process, const struct process_options *options)
{
	pid_t parent = getpid(), pid;
	int report[2], failure = 0;

	*process = (struct process){ .own_group = options->own_group };
	/* Its orphans come to this process, which can then end them and tell when they are gone. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_DFL);
	if (pipe2(report, O_CLOEXEC) < 0)
		return error_os(errno, "cannot run %s", options->argv[0]);
	pid = fork();
	if (pid == 0) {
		become(options, parent);
		failure = errno;
		_exit(write(report[1], &failure, sizeof(failure)) < 0 ? 126 : 127);
	}
	failure = pid < 0 ? errno : 0;
	close(report[1]);
	while (read(report[0], &failure, sizeof(failure)) < 0 && errno == EINTR)
		continue;
	close(report[0]);
	process->pid = MAX(pid, 0);
	if (!failure)
		return NULL;
	process_end(process, 0);
	return error_os(failure, "cannot run %s", options->argv[0]);
}

static bool reap(struct process *process)
{
	if (!process->ended)
		process->ended = waitpid(process->pid, &process->status, WNOHANG) != 0;
	return process->ended;
}

static struct timespec timespec_of(int64_t ns)
{
	return (struct timespec){ MAX(ns, 0) / NS_PER_S, MAX(ns, 0) % NS_PER_S };
}

bool process_wait(struct process *process, int64_t timeout_ns)
{
	struct timespec timeout = timespec_of(timeout_ns);
	sigset_t child, before;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, &before);
	if (!reap(process))
		sigtimedwait(&child, NULL, &timeout);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return reap(process);
}

bool process_wants_terminal(const struct process *process)
{
	siginfo_t info = { 0 };

	return waitid(P_PGID, process->pid, &info, WSTOPPED | WNOHANG) == 0 && info.si_pid &&
	       (info.si_status == SIGTTIN || info.si_status == SIGTTOU);
}

bool process_is_alive(struct process *process)
{
	pid_t reaped = -1;

	if (!process->pid)
		return false;
	if (!reap(process))
		return true;
	while (process->own_group && (reaped = waitpid(-process->pid, NULL, WNOHANG)) > 0)
		continue;
	return reaped == 0;
}

static void signal_and_wait(struct process *process, int signal_number, int64_t patience_ns)
{
	const struct timespec pause = timespec_of(GROUP_POLL_NS);
	int64_t deadline_ns = monotonic_ns() + patience_ns;

	if (process_is_alive(process))
		kill(process->own_group ? -process->pid : process->pid, signal_number);
	while (process_is_alive(process) && monotonic_ns() < deadline_ns)
		nanosleep(&pause, NULL);
}

void process_end(struct process *process, int64_t patience_ns)
{
	if (patience_ns)
		signal_and_wait(process, SIGTERM, patience_ns);
	signal_and_wait(process, SIGKILL, KILL_PATIENCE_NS);
}

void process_list_children(index_vec *pids)
{
	AUTO_FREE char *list = file_read_text("/proc/thread-self/children");
	long pid;

	for (char *rest = list; rest && (pid = strtol(rest, &rest, 10)) > 0;)
		vec_push(pids, pid);
}

void process_end_orphans(const index_vec *spared, int64_t patience_ns)
{
	/* An orphan's end hands on its own children. */
	for (int generation = 0; generation < MOST_GENERATIONS; generation++) {
		AUTO_VEC index_vec pids = { 0 };
		bool found = false;

		process_list_children(&pids);
		vec_each(pid, &pids) {
			if (indices_hold(spared, *pid))
				continue;
			process_end(&(struct process){ .pid = (pid_t)*pid }, patience_ns);
			found = true;
		}
		if (!found)
			return;
	}
}

char *process_describe_end(const struct process *process)
{
	if (WIFSIGNALED(process->status))
		return must_printf("was killed by signal %d (%s)", WTERMSIG(process->status),
				   strsignal(WTERMSIG(process->status)));
	return must_printf("exited with status %d", WEXITSTATUS(process->status));
}

struct error *process_failure(const struct process *process, const char *name,
			      const char *complaint)
{
	AUTO_FREE char *ending = process_describe_end(process);
	int signal_number = WIFSIGNALED(process->status) ? WTERMSIG(process->status) : 0;

	if (*complaint)
		return error_new("%s %s: %.300s", name, ending, complaint);
	if (signal_number == SIGALRM)
		return error_coded(
			ERROR_OVERLOADED,
			"%s was still running long after its time, and was killed: it hung, or got no CPU",
			name);
	return error_new("%s %s, and printed nothing: %s", name, ending,
			 signal_number == SIGKILL
				 ? "the kernel may have run out of memory; see dmesg"
			 : signal_number ? "it crashed, or something else ended it"
					 : "play it by hand to see why");
}

/* Those that left their process group still have the mark in their environment. */
static bool signal_marked(const char *mark, int signal_number)
{
	DIR *entries = opendir("/proc");
	bool found = false;

	for (struct dirent *entry; entries && (entry = readdir(entries));) {
		AUTO_FREE char *path = must_printf("/proc/%s/environ", entry->d_name),
			       *variable = NULL;
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		FILE *file = pid > 0 && pid != getpid() ? fopen(path, "re") : NULL;
		size_t size = 0;

		while (file && getdelim(&variable, &size, '\0', file) > 0)
			found |= strcmp(variable, mark) == 0 && kill(pid, signal_number) == 0;
		if (file)
			fclose(file);
	}
	if (entries)
		closedir(entries);
	return found;
}

static bool signal_left_over(const index_vec *groups, const char *mark, int signal_number)
{
	bool found = signal_marked(mark, signal_number);

	vec_each(group, groups)
		found |= kill(-(pid_t)*group, signal_number) == 0;
	return found;
}

static void end_left_over(const index_vec *groups, const char *mark)
{
	const struct timespec pause = timespec_of(10 * GROUP_POLL_NS);
	int64_t deadline_ns = monotonic_ns() + COMMAND_PATIENCE_NS;

	signal_left_over(groups, mark, SIGTERM);
	while (signal_left_over(groups, mark, 0) && monotonic_ns() < deadline_ns)
		nanosleep(&pause, NULL);
	signal_left_over(groups, mark, SIGKILL);
}

struct error *watchdog_start(struct watchdog *watchdog, void (*tidy)(const void *),
			     const void *context)
{
	AUTO_FREE char *mark = must_printf("WLSYNTH_RUN=%d.%" PRId64, getpid(), monotonic_ns());
	AUTO_VEC index_vec groups = { 0 };
	int ends[2];
	pid_t group;

	*watchdog = (struct watchdog){ 0 };
	if (pipe2(ends, O_CLOEXEC) < 0 || (watchdog->process.pid = fork()) < 0)
		return error_os(errno, "cannot start a process");
	close(ends[watchdog->process.pid ? 0 : 1]);
	if (watchdog->process.pid) {
		watchdog->fd = ends[1];
		setenv("WLSYNTH_RUN", strchr(mark, '=') + 1, true);
		return NULL;
	}
	setpgid(0, 0);
	prctl(PR_SET_NAME, "wl.watchdog");
	close(STDOUT_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	for (ssize_t size;
	     (size = read(ends[0], &group, sizeof(group))) > 0 || (size < 0 && errno == EINTR);) {
		if (size > 0)
			vec_push(&groups, group);
	}
	end_left_over(&groups, mark);
	tidy(context);
	_exit(0);
}

void watchdog_stop(struct watchdog *watchdog)
{
	if (watchdog->process.pid > 0)
		process_end(&watchdog->process, 0);
	if (watchdog->fd)
		close(watchdog->fd);
}
