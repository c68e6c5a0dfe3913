// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/loader.h"

#include <unistd.h>

void loader_deinit(struct loader *loader)
{
	chunk_codec_deinit(&loader->codec);
	vec_free(&loader->stored);
	vec_free(&loader->plain);
}

bool loader_load(struct loader *loader, int fd, const struct stored_block *block,
		 struct cursor *payload)
{
	size_t size = block->chunk.stored_size;

	vec_reserve(&loader->stored, size);
	if (pread(fd, loader->stored.at, size, block->offset) != (ssize_t)size ||
	    !chunk_get_payload(&loader->codec, &block->chunk, loader->stored.at, &loader->plain))
		return false;
	*payload = (struct cursor){ .at = loader->plain.at,
				    .end = loader->plain.at + loader->plain.len };
	return true;
}
