// SPDX-License-Identifier: GPL-2.0-or-later
/* The ranges of one address space that are allocated and not yet freed. */
#pragma once

#include "core/util.h"

/* Whom a block's bytes are counted for. */
struct owner {
	uint32_t thread, stack;
};

struct block {
	uint64_t address, size;
	uint64_t born_ns;
	struct owner owner;
};

/* All zeroes is an empty one. */
struct blocks {
	void *tree;
	size_t count;
};

/* Told of the bytes that go. An allocation that goes in parts is `finished` by the last. */
struct release_listener {
	void (*released)(void *context, struct owner owner, uint64_t bytes, bool finished);
	void *context;
};

/* Its range must have been released. */
void blocks_add(struct blocks *blocks, const struct block *block);

/*
 * Removes what lies in the range, or with `whole` every block that reaches into it. Blocks born
 * after before_ns stay: another thread was given the range while the call that freed it returned.
 */
void blocks_release(struct blocks *blocks, uint64_t address, uint64_t size, bool whole,
		    uint64_t before_ns, const struct release_listener *listener);

void blocks_deinit(struct blocks *blocks);
