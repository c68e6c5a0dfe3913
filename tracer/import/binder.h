// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Turns Android's binder transactions into samples of hand-offs, end to end. A pair of threads is a
 * connection, and their one-way calls are a stream.
 */
#pragma once

#include "core/format/trace_writer.h"
#include "tracer/import/raw_slice.h"

struct binder;

/* `ids` has each task's id in the file, or NONE. */
struct binder *binder_new(struct trace_writer *writer, const index_vec *ids);
void binder_free(struct binder *binder);

void binder_add(struct binder *binder, const struct transaction_end *end);

/* Events were lost until this time, so the sample under way is dropped. */
void binder_skip_to(struct binder *binder, int64_t time_ns);
void binder_finish(struct binder *binder, int64_t duration_ns);
