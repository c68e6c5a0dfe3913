// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/chunk.h"

#include <zlib.h>
#include <zstd.h>

#include "core/format/trace.h"

static const uint8_t file_magic[] = { 'W', 'L', 'S', 'Y', 'N', 'T', 'H', 0x1a };
static const uint8_t chunk_magic[] = { 0xf7, 'W', 'L', 'C' };

enum {
	KIND_AT = 4,
	STORED_SIZE_AT = 8,
	PLAIN_SIZE_AT = 12,
	TIME_AT = 16,
	CRC_AT = 24
};

static void store_le(uint8_t *at, uint64_t value, int size)
{
	for (int i = 0; i < size; i++)
		at[i] = (uint8_t)(value >> 8 * i);
}

static uint64_t load_le(const uint8_t *at, int size)
{
	uint64_t value = 0;

	for (int i = 0; i < size; i++)
		value |= (uint64_t)at[i] << 8 * i;
	return value;
}

void chunk_codec_deinit(struct chunk_codec *codec)
{
	ZSTD_freeCCtx(codec->compressor);
	ZSTD_freeDCtx(codec->decompressor);
}

void signature_put(byte_vec *out)
{
	uint8_t version[4];

	store_le(version, FORMAT_VERSION, sizeof(version));
	put_raw(out, file_magic, sizeof(file_magic));
	put_raw(out, version, sizeof(version));
}

bool signature_get(const uint8_t bytes[SIGNATURE_SIZE], uint32_t *version)
{
	*version = load_le(bytes + sizeof(file_magic), 4);
	return memcmp(bytes, file_magic, sizeof(file_magic)) == 0 && *version > 0;
}

static struct error *compress_part(ZSTD_CCtx *compressor, byte_vec *out, const byte_vec *part,
				   bool last)
{
	ZSTD_inBuffer source = { .src = part->at, .size = part->len };
	size_t left;

	do {
		ZSTD_outBuffer target;

		vec_reserve(out, out->len + ZSTD_compressBound(part->len));
		target = (ZSTD_outBuffer){ .dst = out->at, .size = out->cap, .pos = out->len };
		left = ZSTD_compressStream2(compressor, &target, &source,
					    last ? ZSTD_e_end : ZSTD_e_flush);
		if (ZSTD_isError(left))
			return error_new("cannot compress the trace: %s", ZSTD_getErrorName(left));
		out->len = target.pos;
	} while (left);
	return NULL;
}

struct error *chunk_put(struct chunk_codec *codec, byte_vec *out, enum chunk_kind kind,
			int64_t time_ns, const byte_vec *parts, size_t part_count)
{
	size_t start = out->len, plain_size = 0;
	uint8_t *header;

	if (!codec->compressor) {
		codec->compressor = ZSTD_createCCtx();
		if (!codec->compressor)
			return error_new("cannot compress the trace: out of memory");
		ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_compressionLevel, 1);
		ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_checksumFlag, 1);
	}
	vec_extend(out, start + CHUNK_HEADER_SIZE);
	for (size_t i = 0; i < part_count; i++) {
		TRY(compress_part(codec->compressor, out, &parts[i], i + 1 == part_count));
		plain_size += parts[i].len;
	}
	header = out->at + start;
	memcpy(header, chunk_magic, sizeof(chunk_magic));
	store_le(header + KIND_AT, kind, 4);
	store_le(header + STORED_SIZE_AT, out->len - start - CHUNK_HEADER_SIZE, 4);
	store_le(header + PLAIN_SIZE_AT, plain_size, 4);
	store_le(header + TIME_AT, time_ns, 8);
	store_le(header + CRC_AT, crc32(0, header, CRC_AT), 4);
	return NULL;
}

bool chunk_get_header(const uint8_t bytes[CHUNK_HEADER_SIZE], struct chunk *chunk)
{
	if (memcmp(bytes, chunk_magic, sizeof(chunk_magic)) != 0 ||
	    load_le(bytes + CRC_AT, 4) != crc32(0, bytes, CRC_AT))
		return false;
	*chunk = (struct chunk){
		.kind = load_le(bytes + KIND_AT, 4),
		.stored_size = load_le(bytes + STORED_SIZE_AT, 4),
		.plain_size = load_le(bytes + PLAIN_SIZE_AT, 4),
		.time_ns = (int64_t)load_le(bytes + TIME_AT, 8),
	};
	return chunk->stored_size <= CHUNK_MAX_SIZE && chunk->plain_size <= CHUNK_MAX_SIZE &&
	       chunk->time_ns >= 0 && chunk->time_ns <= TRACE_MAX_NS;
}

bool chunk_get_payload(struct chunk_codec *codec, const struct chunk *chunk, const uint8_t *stored,
		       byte_vec *plain)
{
	if (!codec->decompressor)
		codec->decompressor = ZSTD_createDCtx();
	vec_reserve(plain, chunk->plain_size);
	plain->len = chunk->plain_size;
	return codec->decompressor &&
	       ZSTD_decompressDCtx(codec->decompressor, plain->at, plain->len, stored,
				   chunk->stored_size) == plain->len;
}
