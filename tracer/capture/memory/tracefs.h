// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Defines uprobes in tracefs. Only these can pass from a process to its children: with those of the
 * uprobe PMU, which need no clearing up, `inherit` makes the traced program's fork() fail.
 *
 * A definition does nothing until a perf event refers to it, but it outlives its author. So a small
 * process waits for the tracer to end, however it does, and then removes them.
 */
#pragma once

#include <sys/types.h>

#include "core/error.h"

struct tracefs {
	int directory_fd;
	char group[48];
	pid_t sweeper;
	int lifeline_fd; /* the sweeper begins when this is closed */
};

/* Needs no tracefs_deinit() after a failure. */
struct error *tracefs_init(struct tracefs *tracefs);

/* Call it once the perf events are closed. */
void tracefs_deinit(struct tracefs *tracefs);

/* Adds a place in an open file to the event of this name. Returns false with errno set. */
bool tracefs_define(const struct tracefs *tracefs, const char *event, bool on_return, int fd,
		    uint64_t offset);

/* What perf_event_open() knows the event by, or 0 if it has no place. */
uint32_t tracefs_event_id(const struct tracefs *tracefs, const char *event);
