// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes trace.bin as a recording goes on, in memory that does not grow with its length. */
#pragma once

#include "core/error.h"
#include "core/format/cpu_intervals.h"
#include "core/format/details.h"
#include "core/format/handoffs.h"

struct trace_writer;

/* Takes over fd. The name is for messages. The first failure is kept, and returned from then on. */
struct trace_writer *trace_writer_new(int fd, const char *name, const struct machine *machine);

/* One that writes no file, but hands over whole chunks: all those that follow the machine's. */
typedef void chunk_sink(void *context, const byte_vec *chunks);
struct trace_writer *trace_writer_to_sink(chunk_sink *sink, void *context);

/* A thread is written before the first slice that names it, as thread or as waker. */
void trace_write_thread(struct trace_writer *writer, const struct thread *thread);

/* Slices come in the order of their ends: strictly for each thread, closely between threads. */
void trace_write_slice(struct trace_writer *writer, const struct slice *slice);
void trace_write_cpu_group(struct trace_writer *writer, const struct cpu_group *group);
void trace_write_interval(struct trace_writer *writer, const struct cpu_interval *interval);
void trace_write_loss(struct trace_writer *writer, const struct loss *loss);

/* Each is written before the first record that names it. */
void trace_write_location(struct trace_writer *writer, const struct location *location);
void trace_write_stack(struct trace_writer *writer, const struct stack *stack);
void trace_write_tally(struct trace_writer *writer, const struct tally *tally);

/* Samples come in order, each with at most HANDOFF_MAX_ROWS channels and as many transfers. */
void trace_write_handoffs(struct trace_writer *writer, const struct handoff_sample *sample);

/* Puts all that is pending in the file, which then opens as an incomplete trace of now_ns. */
struct error *trace_writer_flush(struct trace_writer *writer, int64_t now_ns);

/* Notes, for the end, how much time a budget has left out between its windows. */
void trace_write_gaps(struct trace_writer *writer, int64_t gaps_ns, int64_t start_up_ns);

/* Flushes, and marks the trace complete. */
struct error *trace_writer_finish(struct trace_writer *writer, int64_t duration_ns);

uint64_t trace_writer_size(const struct trace_writer *writer);
void trace_writer_free(struct trace_writer *writer);
