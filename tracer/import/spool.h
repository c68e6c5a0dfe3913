// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps each CPU's events in a private temporary file, and merges them by time. So a pipe can be
 * read twice over, and the CPUs' events may come in any order.
 */
#pragma once

#include "core/error.h"
#include "core/format/bytes.h"
#include "tracer/import/event.h"

/* All zeroes means empty. */
struct spool {
	VEC(struct spool_cpu *) cpus; /* by CPU and then source; NULL for one without events */
	int fd;
	int64_t size; /* of the file, which does not exist while this is 0 */
};

typedef struct error *event_visitor(void *context, const struct event *event);

/* The events of one CPU and source come in the order of their times. */
struct error *spool_add(struct spool *spool, uint32_t source, const struct event *event);

/*
 * Visits all events by time and then by number, until the visitor fails. Each CPU's times are first
 * advanced by its entry in `shifts_ns`.
 */
struct error *spool_scan(const struct spool *spool, const int64_t *shifts_ns, event_visitor *visit,
			 void *context);
void spool_deinit(struct spool *spool);
