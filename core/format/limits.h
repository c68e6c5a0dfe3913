// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a reader takes from a trace.bin. Compression and ids let a few bytes claim a great deal, so
 * these grow with the file's size, many times faster than a real trace's contents do.
 */
#pragma once

#include "core/util.h"

/* A pipe is copied to a temporary file first. */
#define MOST_PIPED_BYTES (INT64_C(4) << 30)

/* Slices are never held, and those of a made-up trace may shrink some thousand times. */
enum {
	SLICE_BYTES_PER_BYTE = 128
};

/* Of all chunks, once decompressed. Slices count for less. */
static inline int64_t most_plain_bytes(int64_t file_size)
{
	return (16 << 20) + 64 * file_size;
}

/* Each of threads, edges, losses, locations and stacks. */
static inline size_t most_entries(int64_t file_size)
{
	return (1 << 16) + file_size / 4;
}

/* Of the tallies, when each has its stacks spelled out. */
static inline int64_t most_spelled_bytes(int64_t file_size)
{
	return (128 << 20) + 1024 * file_size;
}
