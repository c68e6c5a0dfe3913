// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads chunks back from a file. */
#pragma once

#include "core/format/chunk.h"

/* All zeroes is ready for use. */
struct loader {
	struct chunk_codec codec;
	byte_vec stored, plain;
};

void loader_deinit(struct loader *loader);

/* Allocates all that loading a chunk of these sizes takes. */
void loader_reserve(struct loader *loader, const struct chunk *chunk);

/* False on damage. The payload holds until the next call. */
bool loader_load(struct loader *loader, int fd, const struct stored_block *block,
		 struct cursor *payload);
