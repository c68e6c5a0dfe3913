// SPDX-License-Identifier: GPL-2.0-or-later
/* What hand-offs, locks, system calls, stacks and memory add to a recording. */
#pragma once

#include "tracer/capture/context.h"

struct captures;

/* Before any thread is traced. captures_close() is due even after a failure. */
struct error *captures_open(const struct capture_context *context, struct captures **captures);
void captures_close(struct captures *captures);

/* The enum capture of those that are on. */
uint32_t captures_enabled(const struct captures *captures);

/* Once the targets are traced, and before anything is drained. */
void captures_start(struct captures *captures, struct trace_writer *writer);

/* A process that is newly traced, has called exec, or is about to. It may be named repeatedly. */
struct error *captures_follow(struct captures *captures, uint32_t tgid);

void captures_note_slice(struct captures *captures, const struct slice_event *event,
			 const struct slice *slice);
void captures_drain(struct captures *captures);

/* After the last slice, with globals->closing and globals->end_ns set. */
struct error *captures_finish(struct captures *captures);

/* The records dropped so far, beyond those in globals->lost. */
uint64_t captures_lost(const struct captures *captures);

/* The CPU time that the samples of locks have taken from the traced threads. */
int64_t captures_cost_ns(const struct captures *captures);
