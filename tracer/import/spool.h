// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps events, compressed, in a private temporary file, so that a pipe can be read twice over. */
#pragma once

#include "core/format/chunk.h"
#include "tracer/import/event.h"

/* All zeroes means empty. */
struct spool {
	byte_vec pending;
	byte_vec stored;
	struct chunk_codec codec;
	int fd;
	int64_t size; /* of the file, which does not exist while this is 0 */
};

typedef struct error *event_visitor(void *context, const struct event *event);

struct error *spool_add(struct spool *spool, const struct event *event);

/* Visits all events in order, until the visitor fails. */
struct error *spool_scan(struct spool *spool, event_visitor *visit, void *context);
void spool_deinit(struct spool *spool);
