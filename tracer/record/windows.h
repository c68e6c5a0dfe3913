// SPDX-License-Identifier: GPL-2.0-or-later
/* The windows of --on-signal and --budget, and the time that results from joining them end to end.
 */
#pragma once

#include "bpf/events.h"
#include "core/format/trace.h"

struct boundary {
	int64_t time_ns;
	int64_t joined_ns;
};

struct windows {
	volatile struct globals *globals; /* where new boundaries appear */
	VEC(struct boundary) boundaries;  /* an opening, a closing, an opening... */
	int64_t joined_until_ns;	  /* the latest time that has been converted */
};

void windows_deinit(struct windows *windows);

/* Opens or closes one, where no probe on signals does. */
void windows_add_boundary(struct windows *windows, int64_t time_ns);

/* How many boundaries lie at or before a time. It is odd within a window. */
size_t windows_passed(struct windows *windows, int64_t time_ns);

static inline bool windows_hold(struct windows *windows, int64_t time_ns)
{
	return windows_passed(windows, time_ns) % 2;
}

/* The first boundary after a time, or INT64_MAX if there is none yet. */
int64_t windows_next_boundary(struct windows *windows, int64_t time_ns);

/* A time in a gap becomes that of the seam. */
int64_t windows_join(struct windows *windows, int64_t time_ns);

/*
 * The first window is no sample: it opens on a command's start-up. This is the part of it to leave
 * out, for it to weigh as much as the rest of the time up to end_ns does.
 */
int64_t windows_start_up_ns(struct windows *windows, int64_t end_ns);

/* Joins the ends of a span, and returns the share of it that lay in windows. */
double windows_join_span(struct windows *windows, struct span *span);
