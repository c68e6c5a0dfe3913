// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Turns a continuous recording into one of its windows alone, end to end. Threads that lived only
 * in gaps are left out, and the others renumbered. Each seam is marked as a hole, so that no wait
 * across one is taken for a real one.
 */
#pragma once

#include "core/format/trace_writer.h"
#include "tracer/record/windows.h"

struct splicer;

struct splicer *splicer_new(struct windows *windows, struct trace_writer *writer);
void splicer_free(struct splicer *splicer);

/* The splicer writes the threads itself, each when it first matters. */
void splicer_note_thread(struct splicer *splicer, const struct thread *thread);
uint32_t splicer_thread_count(const struct splicer *splicer);

/* All slices up to this time have been seen. Returns it as a time in the file. */
int64_t splicer_advance(struct splicer *splicer, int64_t now_ns);

/* Each rewrites a record for the file, or returns false if it does not belong there. */
bool splice_slice(struct splicer *splicer, struct slice *slice);
bool splice_tally(struct splicer *splicer, struct tally *tally);
bool splice_interval(struct splicer *splicer, struct cpu_interval *interval);
bool splice_loss(struct splicer *splicer, struct loss *loss);

/* The same for a sample, which must lie within one window. */
void splice_handoffs(struct splicer *splicer, struct handoff_sample *sample);
