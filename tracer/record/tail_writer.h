// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the last chunks of a recording into a trace that counts its times and threads from 0. */
#pragma once

#include "core/format/chunk.h"
#include "core/format/trace_writer.h"

struct flight_totals {
	uint32_t threads;
	uint64_t activations, lost;
	struct span span; /* of the recording, that was kept */
	bool ran_out_of_room;
};

struct tail_writer;

struct tail_writer *tail_writer_new(void);
void tail_writer_free(struct tail_writer *tail);

/* For every chunk of the recording, in order: learns the threads that are alive at `start_ns`. */
void tail_writer_look_at(struct tail_writer *tail, enum chunk_kind kind, struct cursor payload,
			 int64_t start_ns);

/* Then these two, the second for each chunk that may reach into totals->span. They fill the rest.
 */
void tail_writer_start(struct tail_writer *tail, struct trace_writer *writer,
		       struct flight_totals *totals);
void tail_writer_copy(struct tail_writer *tail, const struct chunk *header, struct cursor payload);
