// SPDX-License-Identifier: GPL-2.0-or-later
/* The container of trace.bin: a signature, then checksummed and compressed chunks. */
#pragma once

#include "core/error.h"
#include "core/format/bytes.h"

enum {
	FORMAT_VERSION = 1,
	SIGNATURE_SIZE = 12,
	CHUNK_HEADER_SIZE = 28,
	CHUNK_MAX_SIZE = 8 << 20, /* both as stored and when decompressed */
};

enum chunk_kind {
	CHUNK_MACHINE = 1,
	CHUNK_THREADS = 2,
	CHUNK_SLICES = 3,
	CHUNK_LOSSES = 4,
	CHUNK_END = 5,
	CHUNK_LOCATIONS = 6,
	CHUNK_STACKS = 7,
	CHUNK_TALLIES = 8,
	CHUNK_HANDOFFS = 9,
	CHUNK_CPU_GROUPS = 10,
	CHUNK_INTERVALS = 11,
};

struct chunk {
	uint32_t kind;
	uint32_t stored_size;
	uint32_t plain_size;
	int64_t time_ns; /* how far the recording had come when this was written */
};

/* A chunk's place in a file that is being read. */
struct stored_block {
	struct chunk chunk;
	int64_t offset;	  /* of the payload */
	int64_t since_ns; /* the time of the block before it */
	bool after_damage;
	bool damaged;
	bool is_gap; /* it is among the losses */
};

/* Holds zstd's state from chunk to chunk. All zeroes is ready for use. */
struct chunk_codec {
	struct ZSTD_CCtx_s *compressor;
	struct ZSTD_DCtx_s *decompressor;
};

void chunk_codec_deinit(struct chunk_codec *codec);

void signature_put(byte_vec *out);

/* False if these are not the first bytes of a trace. */
bool signature_get(const uint8_t bytes[SIGNATURE_SIZE], uint32_t *version);

/* Appends a chunk whose payload is the parts joined. Each is compressed by its own statistics. */
struct error *chunk_put(struct chunk_codec *codec, byte_vec *out, enum chunk_kind kind,
			int64_t time_ns, const byte_vec *parts, size_t part_count);

/* Both return false on damage. */
bool chunk_get_header(const uint8_t bytes[CHUNK_HEADER_SIZE], struct chunk *chunk);
bool chunk_get_payload(struct chunk_codec *codec, const struct chunk *chunk, const uint8_t *stored,
		       byte_vec *plain);
