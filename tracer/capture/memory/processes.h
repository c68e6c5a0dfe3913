// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps probes on the allocators of every traced process, as processes come, exec and go. */
#pragma once

#include "tracer/capture/context.h"

struct processes;

struct error *processes_new(const struct capture_context *context, struct processes **processes);
void processes_free(struct processes *processes);

/* Probes the allocators of a process. Only the first can fail; after that it is a warning. */
struct error *processes_follow(struct processes *processes, uint32_t tgid);

/* The same for those that the user named. */
struct error *processes_follow_named(struct processes *processes);

/* Has the next processes_poll() look for new code in a process. False if it is not followed. */
bool processes_revisit(struct processes *processes, uint32_t tgid);
void processes_note_exit(struct processes *processes, uint32_t tgid);

/* Call it regularly. The start is the first call, or when the command has been probed. */
void processes_poll(struct processes *processes);

/* How often an allocator was probed late or not at all, so that calls went unseen. */
uint64_t processes_lost(const struct processes *processes);
