// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/loader.h"

#include <unistd.h>
#include <zstd.h>

void loader_deinit(struct loader *loader)
{
	chunk_codec_deinit(&loader->codec);
	vec_free(&loader->stored);
	vec_free(&loader->plain);
}

void loader_reserve(struct loader *loader, const struct chunk *chunk)
{
	/* A lack of memory must not pass for damage. */
	loader->codec.decompressor = loader->codec.decompressor ?: ZSTD_createDCtx();
	if (!loader->codec.decompressor)
		out_of_memory();
	vec_reserve(&loader->stored, chunk->stored_size);
	vec_reserve(&loader->plain, chunk->plain_size);
}

bool loader_load(struct loader *loader, int fd, const struct stored_block *block,
		 struct cursor *payload)
{
	size_t size = block->chunk.stored_size;

	loader_reserve(loader, &block->chunk);
	if (pread(fd, loader->stored.at, size, block->offset) != (ssize_t)size ||
	    !chunk_get_payload(&loader->codec, &block->chunk, loader->stored.at, &loader->plain))
		return false;
	*payload = (struct cursor){ .at = loader->plain.at,
				    .end = loader->plain.at + loader->plain.len };
	return true;
}
