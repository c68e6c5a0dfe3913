// SPDX-License-Identifier: GPL-2.0-or-later
/* Decodes blocks of slices on the other CPUs, ahead of the thread that takes them in order. */
#pragma once

#include "core/format/chunk.h"
#include "core/format/slice_codec.h"

typedef bool slices_decoder(struct cursor in, slice_vec *slices);

typedef VEC(struct stored_block *) block_list;

struct read_ahead;

/* The blocks' places and sizes must not change until it is freed. */
struct read_ahead *read_ahead_new(int fd, const block_list *blocks, slices_decoder *decode);
void read_ahead_free(struct read_ahead *reader);

/* The next block's slices, which the caller may change until its next call; NULL on damage. */
slice_vec *read_ahead_next(struct read_ahead *reader);
