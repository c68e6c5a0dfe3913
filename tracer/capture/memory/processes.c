// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/processes.h"

#include <errno.h>
#include <unistd.h>

#include "core/file.h"
#include "tracer/capture/memory/command.h"
#include "tracer/capture/memory/uprobes.h"
#include "tracer/record/procfs.h"

/* Long enough for a process to load its libraries, and for its children to get their own probes. */
#define GRACE_NS NS_PER_S
/* Most processes of a build never get this old, and so never need probes of their own. */
#define ADULT_NS (GRACE_NS / 4)

enum warning {
	WARNING_NO_ALLOCATOR = 1 << 0,
	WARNING_LATE = 1 << 1,
	WARNING_REFUSED = 1 << 2,
};

struct process {
	uint32_t tgid;
	index_vec allocators; /* that are probed */
	index_vec borrowed;   /* those of them for which it has only inherited probes */
	int64_t seen_ns;      /* when it was first followed; 0 if before the start */
	fd_vec fds;
	int64_t revisit_ns; /* 0 if there is no need */
	int64_t bare_ns;    /* since when it has been seen without an allocator, or 0 */
	int64_t exit_ns;    /* 0 while it lives */
};

struct processes {
	const struct capture_context *context;
	struct uprobes *uprobes;
	VEC(struct process) all;
	index_vec first_allocators; /* those probed before the start */
	bool started;
	uint32_t warnings; /* enum warning: those already given */
	uint64_t lost;
};

struct error *processes_new(const struct capture_context *context, struct processes **processes)
{
	const struct target *target = context->target;
	bool children =
		target->children || target->kind == TARGET_COMMAND || target->kind == TARGET_CGROUP;

	*processes = NEW(struct processes, 1);
	(*processes)->context = context;
	return uprobes_new(probes_object(context->probes), children, &(*processes)->uprobes);
}

static void process_deinit(struct process *process)
{
	vec_each(fd, &process->fds)
		close(*fd);
	vec_free(&process->fds);
	vec_free(&process->allocators);
	vec_free(&process->borrowed);
}

void processes_free(struct processes *processes)
{
	if (!processes)
		return;
	vec_each(process, &processes->all)
		process_deinit(process);
	uprobes_free(processes->uprobes);
	vec_free(&processes->all);
	vec_free(&processes->first_allocators);
	free(processes);
}

static struct process *find_process(const struct processes *processes, uint32_t tgid)
{
	vec_each(process, &processes->all) {
		if (process->tgid == tgid && !process->exit_ns)
			return process;
	}
	return NULL;
}

/* Each kind is given once, or a build would bring thousands. */
static void warn(struct processes *processes, enum warning warning, const char *format,
		 uint32_t tgid, const char *detail)
{
	if (!(processes->warnings & warning))
		notify(processes->context->notifier, NOTICE_WARNING, format, tgid, detail);
	processes->warnings |= warning;
}

static void warn_of_no_allocator(struct processes *processes, uint32_t tgid)
{
	warn(processes, WARNING_NO_ALLOCATOR,
	     "found no malloc in process %u, so only its mappings are counted; %s", tgid,
	     "a static program needs its symbols");
}

/* Whether the process has had these probes since its birth. One may join a cgroup from anywhere. */
static bool has_inherited(const struct processes *processes, uint32_t tgid, uint32_t allocator)
{
	const struct process *parent;

	if (processes->context->target->kind != TARGET_CGROUP &&
	    indices_hold(&processes->first_allocators, allocator))
		return true;
	parent = find_process(processes, procfs_parent(tgid));
	return parent && indices_hold(&parent->allocators, allocator);
}

/* Every thread gets the probes, since any may fork, exec or outlive the rest. Returns an errno. */
static int insert(struct processes *processes, struct process *process, const index_vec *tids,
		  uint32_t allocator)
{
	vec_each(tid, tids) {
		if (!uprobes_insert(processes->uprobes, allocator, *tid, &process->fds) &&
		    errno != ESRCH)
			return errno;
	}
	return 0;
}

static int probe(struct processes *processes, struct process *process, const index_vec *tids,
		 uint32_t allocator)
{
	int errnum;

	if (indices_hold(&process->allocators, allocator))
		return 0;
	vec_push(&process->allocators, allocator);
	if (processes->started && has_inherited(processes, process->tgid, allocator)) {
		vec_push(&process->borrowed, allocator);
		return 0;
	}
	errnum = insert(processes, process, tids, allocator);
	if (processes->started) {
		processes->lost++;
		warn(processes, WARNING_LATE,
		     "the first allocations of process %u came before its allocator was probed; %s",
		     process->tgid, "to see them, make it the traced command itself");
	} else if (!indices_hold(&processes->first_allocators, allocator)) {
		vec_push(&processes->first_allocators, allocator);
	}
	return errnum;
}

/* Inherited probes last only as long as the descriptors of the ancestor that they came from. */
static int replace_borrowed(struct processes *processes, struct process *process,
			    const index_vec *tids)
{
	int errnum = 0;

	if (process->borrowed.len && uprobes_stay_with_their_task(processes->uprobes) &&
	    monotonic_ns() < process->seen_ns + ADULT_NS) {
		process->revisit_ns = process->seen_ns + ADULT_NS;
		return 0;
	}
	vec_each(allocator, &process->borrowed)
		errnum = insert(processes, process, tids, *allocator) ?: errnum;
	vec_free(&process->borrowed);
	return errnum;
}

static int probe_mapped(struct processes *processes, struct process *process, const index_vec *tids)
{
	AUTO_VEC mapped_file_vec files = { 0 };
	int64_t now_ns = monotonic_ns();
	bool found = false;
	int errnum = 0;

	procfs_list_code(tids, &files);
	vec_each(file, &files) {
		uint32_t allocator = uprobes_find_allocator(processes->uprobes, file->path);

		if (allocator != NONE)
			errnum = probe(processes, process, tids, allocator) ?: errnum;
		found |= allocator != NONE;
	}
	process->bare_ns = found || !files.len ? 0 : process->bare_ns ?: now_ns;
	/* A process that has just called exec has a loader, but no libraries yet. */
	if (process->bare_ns &&
	    ((!processes->started && files.len == 1) || now_ns - process->bare_ns >= GRACE_NS))
		warn_of_no_allocator(processes, process->tgid);
	else if (process->bare_ns)
		process->revisit_ns = now_ns + GRACE_NS;
	return replace_borrowed(processes, process, tids) ?: errnum;
}

/* The command is held before its exec, so nothing of it is mapped yet. */
static int probe_command(struct processes *processes, struct process *process,
			 const index_vec *tids)
{
	CLEANUP(command_files_deinit) struct command_files files;
	int errnum = 0;

	command_files_init(&files, processes->context->target->command[0]);
	vec_each(path, &files.paths) {
		uint32_t allocator = uprobes_find_allocator(processes->uprobes, *path);

		if (allocator != NONE)
			errnum = probe(processes, process, tids, allocator) ?: errnum;
		else if (files.is_static && path == files.paths.at)
			warn_of_no_allocator(processes, process->tgid);
	}
	processes->started = true;
	return errnum;
}

static void note_refusal(struct processes *processes, uint32_t tgid, int errnum)
{
	if (!errnum)
		return;
	processes->lost++;
	warn(processes, WARNING_REFUSED,
	     "cannot put uprobes on the allocator of process %u (%s), so its calls may be missing",
	     tgid, strerror(errnum));
}

struct error *processes_follow(struct processes *processes, uint32_t tgid)
{
	bool is_first = !processes->started && !processes->all.len;
	AUTO_VEC index_vec tids = { 0 };
	struct process *process;
	int errnum;

	/* Later, since it may be named once for each of its threads. */
	if (processes_revisit(processes, tgid))
		return NULL;
	procfs_list_threads(tgid, &tids);
	if (!tids.len)
		return NULL;
	/* Each thread takes several descriptors. A command has been forked with its own limit. */
	if (is_first)
		file_allow_many();
	process = vec_push(&processes->all, (struct process){ .tgid = tgid });
	process->seen_ns = processes->started ? monotonic_ns() : 0;
	if (is_first && processes->context->target->kind == TARGET_COMMAND)
		errnum = probe_command(processes, process, &tids);
	else
		errnum = probe_mapped(processes, process, &tids);
	if (errnum && is_first)
		return error_coded(ERROR_NO_UPROBES,
				   "cannot put uprobes on the allocator of process %u (%s); %s",
				   tgid, strerror(errnum),
				   errnum == EMFILE ? "raise ulimit -n" : "run as root");
	note_refusal(processes, tgid, errnum);
	return NULL;
}

struct error *processes_follow_named(struct processes *processes)
{
	vec_each(id, &processes->context->target->ids) {
		uint32_t tgid = procfs_process_of(*id);

		if (tgid != (uint32_t)getpid())
			TRY(processes_follow(processes, tgid));
	}
	return NULL;
}

bool processes_revisit(struct processes *processes, uint32_t tgid)
{
	struct process *process = find_process(processes, tgid);

	if (process)
		process->revisit_ns = 1;
	return process;
}

void processes_note_exit(struct processes *processes, uint32_t tgid)
{
	struct process *process = find_process(processes, tgid);

	if (process)
		process->exit_ns = monotonic_ns();
}

/* Closing a process's probes also takes away the copies that its children inherited. Those from
 * before the start stay, for descendants that are all short-lived. */
static void retire_exited(struct processes *processes, int64_t now_ns)
{
	size_t kept = 0;

	vec_each(process, &processes->all) {
		if (process->seen_ns && process->exit_ns && now_ns - process->exit_ns > GRACE_NS)
			process_deinit(process);
		else
			processes->all.at[kept++] = *process;
	}
	processes->all.len = kept;
}

static void revisit(struct processes *processes, struct process *process)
{
	AUTO_VEC index_vec tids = { 0 };

	process->revisit_ns = 0;
	procfs_list_threads(process->tgid, &tids);
	note_refusal(processes, process->tgid, probe_mapped(processes, process, &tids));
}

void processes_poll(struct processes *processes)
{
	int64_t now_ns = monotonic_ns();

	processes->started = true;
	vec_each(process, &processes->all) {
		if (process->revisit_ns && process->revisit_ns <= now_ns && !process->exit_ns)
			revisit(processes, process);
	}
	retire_exited(processes, now_ns);
}

uint64_t processes_lost(const struct processes *processes)
{
	return processes->lost;
}
