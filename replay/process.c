// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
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
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent ||
	    dup2(options->output_fd, STDOUT_FILENO) < 0 ||
	    dup2(options->output_fd, STDERR_FILENO) < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
	    (options->own_group && setpgid(0, 0) < 0) ||
	    (options->resets_policy &&
	     sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 }) < 0) ||
	    (options->folder && chdir(options->folder) < 0) ||
	    (options->cpus && sched_setaffinity(0, sizeof(cpu_set_t), options->cpus) < 0))
		return;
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
		return must_printf("was killed by signal %d", WTERMSIG(process->status));
	return must_printf("exited with status %d", WEXITSTATUS(process->status));
}

void process_list_threads(pid_t pid, index_vec *tids)
{
	AUTO_FREE char *path = must_printf("/proc/%d/task", pid);
	DIR *entries = opendir(path);

	for (struct dirent *entry; entries && (entry = readdir(entries));) {
		long tid = strtol(entry->d_name, NULL, 10);

		if (tid > 0 && tid != pid)
			vec_push(tids, tid);
	}
	if (entries)
		closedir(entries);
}

char *thread_name(pid_t pid, pid_t tid)
{
	AUTO_FREE char *path = must_printf("/proc/%d/task/%d/comm", pid, tid);

	return file_read_text(path);
}
