// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts probes on the allocator in a binary, for chosen threads' processes only. */
#pragma once

#include <sys/types.h>

#include "core/error.h"
#include "core/memory.h"

struct bpf_object;
struct uprobes;

typedef VEC(int) fd_vec;

/* With `children`, the probes pass to new processes as well as to new threads. */
struct error *uprobes_new(struct bpf_object *object, bool children, struct uprobes **uprobes);

/* Call it once every descriptor from uprobes_insert() is closed. */
void uprobes_free(struct uprobes *uprobes);

/* A number for the allocator in this file, the same each time, or NONE if it has none. */
uint32_t uprobes_find_allocator(struct uprobes *uprobes, const char *path);

/*
 * Probes the thread's process for as long as the descriptors are open and the thread, or one that
 * descends from it, lives. The file need not be mapped yet. Returns false with errno set.
 */
bool uprobes_insert(struct uprobes *uprobes, uint32_t allocator, pid_t tid, fd_vec *fds);

/* If not, a process that has only inherited its probes may lose them when a relative exits. */
bool uprobes_stay_with_their_task(const struct uprobes *uprobes);
