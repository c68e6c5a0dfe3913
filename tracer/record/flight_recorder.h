// SPDX-License-Identifier: GPL-2.0-or-later
/* Holds the latest chunks of a recording in memory, and makes a trace of them at the end. */
#pragma once

#include "tracer/record/tail_writer.h"

enum {
	FLIGHT_MOST_BYTES = 256 << 20
};

struct flight_recorder;

struct flight_recorder *flight_recorder_new(int64_t last_ns);
void flight_recorder_free(struct flight_recorder *flight);

/* A chunk_sink, for the writer that the recording goes to. */
void flight_recorder_take(void *context, const byte_vec *chunks);

/* What has been recorded from this time on will be kept, however long the recording still takes. */
void flight_recorder_hold(struct flight_recorder *flight, int64_t from_ns);

/* Writes the end of a recording of this length as a trace of its own, and finishes that. */
struct error *flight_recorder_write(struct flight_recorder *flight, int64_t duration_ns,
				    struct trace_writer *writer, struct flight_totals *totals);
