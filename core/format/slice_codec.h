// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Slices are stored by column, because a column's values are alike and compress far better than
 * rows do. A block needs no other block to be decoded.
 */
#pragma once

#include "core/format/bytes.h"
#include "core/format/trace.h"

enum {
	SLICES_PER_BLOCK = 1 << 15
};

enum slice_column {
	COLUMN_THREAD,
	COLUMN_KIND,
	COLUMN_CPU,
	COLUMN_WAKER,
	COLUMN_OBJECT,
	COLUMN_START,
	COLUMN_LENGTH,
	COLUMN_DELAY,
	COLUMN_CLOCK,
	COLUMN_SLOWDOWN,
	COLUMN_COUNT,
};

typedef VEC(struct slice) slice_vec;

/* All zeroes is an empty block. */
struct slice_encoder {
	size_t count;
	byte_vec parts[1 + COLUMN_COUNT]; /* the directory, then the columns */
	int64_t cpu_end_ns[TRACE_MAX_CPUS];
};

void slice_encoder_add(struct slice_encoder *encoder, const struct slice *slice);

/* Fills in the directory; `parts` is then the block's payload. */
void slice_encoder_seal(struct slice_encoder *encoder);
void slice_encoder_reset(struct slice_encoder *encoder);
void slice_encoder_deinit(struct slice_encoder *encoder);

/* Replaces the contents of `slices`. False on damage. */
bool slices_decode(struct cursor in, slice_vec *slices);

/* The same in half the time, for only each one's thread, CPU, and three times. */
bool slices_decode_times(struct cursor in, slice_vec *slices);
