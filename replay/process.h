// SPDX-License-Identifier: GPL-2.0-or-later
/* The child processes of a run. None outlives the thread that started it. */
#pragma once

#include <sched.h>
#include <sys/types.h>

#include "core/error.h"
#include "core/memory.h"
#include "replay/scheduling.h"

/* A sched_ext scheduler needs a moment after SIGTERM to detach. */
#define COMMAND_PATIENCE_NS (3 * NS_PER_S)

struct process_options {
	char *const *argv;
	char *const *environment;	    /* or NULL for this process's */
	int output_fd;			    /* takes its standard output and error */
	const char *folder;		    /* its working directory, or NULL */
	const cpu_set_t *cpus;		    /* or NULL */
	const struct thread_params *params; /* or NULL */
	int cgroup_fd;			    /* a cgroup.procs to join, or 0 */
	int watchdog_fd;		    /* to tell of its own group, or 0 */
	bool own_group;
	bool resets_policy; /* to SCHED_OTHER */
	/* If not 0, the kernel kills it after this long, even if nothing else can get a CPU. */
	unsigned int lifetime_s;
};

struct process {
	pid_t pid; /* 0 if it was never started */
	bool own_group, ended;
	int status; /* as from waitpid() */
};

/* An error has the errnum of the step that failed. */
struct error *process_start(struct process *process, const struct process_options *options);

/* Sleeps until it ends, a signal is handled or the time is up. Returns whether it has ended. */
bool process_wait(struct process *process, int64_t timeout_ns);

/* Whether the terminal has stopped it for reading there. */
bool process_wants_terminal(const struct process *process);

/* Whether it, or anything in its own group, still runs. */
bool process_is_alive(struct process *process);

/* Ends it and its own group: by SIGTERM, and by SIGKILL once patience_ns has passed. */
void process_end(struct process *process, int64_t patience_ns);

/* Appends this thread's children. The orphans of a started process are among them. */
void process_list_children(index_vec *pids);

/* Ends each child but those spared, and so the descendants that left their process group. */
void process_end_orphans(const index_vec *spared, int64_t patience_ns);

/* "exited with status 1" or "was killed by signal 9 (Killed)". The caller frees it. */
char *process_describe_end(const struct process *process);

/* For one that failed. `complaint` is what it said of that, or empty. */
struct error *process_failure(const struct process *process, const char *name,
			      const char *complaint);

/* A process that outlives this one, even after SIGKILL, to end what was started since. */
struct watchdog {
	struct process process;
	int fd;
};

/* If it comes to that, it then calls tidy(). watchdog_stop() is due even after a failure. */
struct error *watchdog_start(struct watchdog *watchdog, void (*tidy)(const void *),
			     const void *context);
void watchdog_stop(struct watchdog *watchdog);
