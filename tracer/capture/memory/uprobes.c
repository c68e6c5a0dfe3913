// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/uprobes.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/file.h"
#include "tracer/capture/elf_file.h"
#include "tracer/capture/memory/allocator.h"
#include "tracer/capture/memory/tracefs.h"
#include "tracer/record/attach.h"

/* An allocator has an event for the entries of each signature, and one for all the returns. */
enum {
	RETURNS = SIGNATURE_COUNT,
	EVENT_COUNT,
};

struct event {
	uint32_t id; /* 0 if no function needs it */
	bool has_program;
};

struct binary {
	dev_t device;
	ino_t inode;
	struct timespec changed; /* since inode numbers are reused */
	bool is_allocator;
	int errnum; /* why its probes could not be defined */
	struct event events[EVENT_COUNT];
};

struct uprobes {
	struct bpf_object *object;
	bool children;
	bool can_forbid_swaps;
	struct tracefs tracefs;
	VEC(struct binary) binaries;
	link_vec links;
};

/* It need not count: that it exists is enough for the breakpoints, and for the program to run. */
static int open_event(struct perf_event_attr attributes, pid_t tid)
{
	attributes.size = sizeof(attributes);
	attributes.disabled = true;
	return syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/*
 * Where a task has inherited all of another's events, the kernel swaps the two sets at a context
 * switch. A uprobe stays bound to its first task, so the exit of one then takes the other's probes.
 * An event that is not inherited keeps a thread's own set in place. From Linux 6.12, one that
 * samples its count does so for all descendants as well.
 */
static int open_swap_guard(bool for_descendants, pid_t tid)
{
	return open_event(
		(struct perf_event_attr){
			.type = PERF_TYPE_SOFTWARE,
			.config = PERF_COUNT_SW_DUMMY,
			.inherit = for_descendants,
			.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
		},
		tid);
}

struct error *uprobes_new(struct bpf_object *object, bool children, struct uprobes **uprobes)
{
	CLEANUP(close_fd) int guard = open_swap_guard(true, 0);
	struct tracefs tracefs;

	TRY(tracefs_init(&tracefs));
	*uprobes = NEW(struct uprobes, 1);
	**uprobes = (struct uprobes){
		.object = object,
		.children = children,
		.can_forbid_swaps = guard >= 0,
		.tracefs = tracefs,
	};
	return NULL;
}

void uprobes_free(struct uprobes *uprobes)
{
	if (!uprobes)
		return;
	detach_all(&uprobes->links);
	tracefs_deinit(&uprobes->tracefs);

	vec_free(&uprobes->binaries);
	free(uprobes);
}

static void define_event(struct uprobes *uprobes, struct binary *binary, int index, int fd,
			 const entry_point_vec *entries)
{
	AUTO_FREE char *name = must_printf("heap_%td_%d", binary - uprobes->binaries.at, index);

	vec_each(entry, entries) {
		bool belongs = index == RETURNS ? entry->signature != LIKE_NEW &&
							  entry->signature != END_OF_NEW
						: entry->signature == (enum signature)index;

		if (belongs &&
		    !tracefs_define(&uprobes->tracefs, name, index == RETURNS, fd, entry->offset))
			binary->errnum = errno;
	}
	binary->events[index].id = tracefs_event_id(&uprobes->tracefs, name);
}

static struct binary *find_binary(struct uprobes *uprobes, int fd, const struct stat *file)
{
	AUTO_VEC entry_point_vec entries = { 0 };
	struct binary *added;

	vec_each(binary, &uprobes->binaries) {
		if (binary->device == file->st_dev && binary->inode == file->st_ino &&
		    (binary->is_allocator || /* whose definitions hold on to the inode */
		     memcmp(&binary->changed, &file->st_ctim, sizeof(binary->changed)) == 0))
			return binary;
	}
	allocator_find(fd, &entries);
	added = vec_push(&uprobes->binaries, (struct binary){ .device = file->st_dev,
							      .inode = file->st_ino,
							      .changed = file->st_ctim,
							      .is_allocator = entries.len });
	for (int i = 0; added->is_allocator && i < EVENT_COUNT; i++)
		define_event(uprobes, added, i, fd, &entries);
	return added;
}

uint32_t uprobes_find_allocator(struct uprobes *uprobes, const char *path)
{
	CLEANUP(close_fd) int fd = open_regular("%s", path);
	const struct binary *binary;
	struct stat file;

	if (fd < 0 || fstat(fd, &file) < 0)
		return NONE;
	binary = find_binary(uprobes, fd, &file);
	return binary->is_allocator ? (uint32_t)(binary - uprobes->binaries.at) : NONE;
}

/*
 * A program belongs to the definition, so the one perf event that brings it serves all others. That
 * must not be inherited: on newer kernels, the end of any copy takes the program away.
 */
static bool attach_program_to(struct uprobes *uprobes, uint32_t id, int index, pid_t tid)
{
	LIBBPF_OPTS(bpf_perf_event_opts, options, .bpf_cookie = index);
	static const char *const programs[EVENT_COUNT] = {
		[LIKE_NEW] = "new_enter", [END_OF_NEW] = "new_return", [RETURNS] = "heap_return"
	};
	const struct bpf_program *program =
		bpf_object__find_program_by_name(uprobes->object, programs[index] ?: "heap_enter");
	int fd = open_event((struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT, .config = id },
			    tid);
	struct bpf_link *link =
		fd < 0 ? NULL : bpf_program__attach_perf_event_opts(program, fd, &options);

	if (link)
		vec_push(&uprobes->links, link);
	else
		close_fd(&fd);
	return link;
}

static bool insert_event(struct uprobes *uprobes, struct event *event, int index, pid_t tid,
			 fd_vec *fds)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = event->id,
		.inherit = true,
		.inherit_thread = !uprobes->children,
	};
	int fd;

	if (!event->has_program && !attach_program_to(uprobes, event->id, index, tid))
		return false;
	event->has_program = true;
	fd = open_event(attributes, tid);
	if (fd >= 0)
		vec_push(fds, fd);
	return fd >= 0;
}

bool uprobes_insert(struct uprobes *uprobes, uint32_t allocator, pid_t tid, fd_vec *fds)
{
	struct binary *binary = &uprobes->binaries.at[allocator];
	int fd;

	errno = binary->errnum;
	if (errno)
		return false;
	fd = open_swap_guard(uprobes->children && uprobes->can_forbid_swaps, tid);
	if (fd < 0)
		return false;
	vec_push(fds, fd);
	/* Returns and frees first, so that no allocation is seen without them. */
	for (int i = EVENT_COUNT - 1; i >= 0; i--) {
		if (binary->events[i].id && !insert_event(uprobes, &binary->events[i], i, tid, fds))
			return false;
	}
	return true;
}

bool uprobes_stay_with_their_task(const struct uprobes *uprobes)
{
	return uprobes->can_forbid_swaps;
}
