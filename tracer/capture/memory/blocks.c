// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/blocks.h"

#include <search.h>

#include "core/memory.h"

/* What remains of an allocation in one place. The pieces of one allocation form a ring. */
struct piece {
	struct block block;
	struct piece *next, *previous;
};

/* Even malloc(0) takes up an address. */
static uint64_t end_of(const struct block *block)
{
	return block->address + MAX(block->size, 1);
}

/* Blocks that overlap are equal, and no two in a tree do. */
static int compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return (a->address >= end_of(b)) - (b->address >= end_of(a));
}

static struct piece *insert(struct blocks *blocks, const struct block *block)
{
	struct piece *piece = NEW(struct piece, 1), **node;

	*piece = (struct piece){ *block, piece, piece };
	node = tsearch(piece, &blocks->tree, compare_blocks);
	if (!node || *node != piece) {
		free(piece);
		return NULL;
	}
	blocks->count++;
	return piece;
}

void blocks_add(struct blocks *blocks, const struct block *block)
{
	insert(blocks, block);
}

static void keep_part(struct blocks *blocks, struct piece *piece, uint64_t from, uint64_t to)
{
	struct block block = piece->block;
	struct piece *part;

	block.address = from;
	block.size = to - from;
	part = from < to ? insert(blocks, &block) : NULL;
	if (!part)
		return;
	part->previous = piece;
	part->next = piece->next;
	part->next->previous = part;
	piece->next = part;
}

static void cut(struct blocks *blocks, struct piece *piece, const struct block *range,
		const struct release_listener *listener)
{
	const struct block *block = &piece->block;
	uint64_t end = block->address + block->size;
	uint64_t from = MAX(block->address, range->address), to = MIN(end, end_of(range));

	tdelete(piece, &blocks->tree, compare_blocks);
	blocks->count--;
	keep_part(blocks, piece, block->address, from);
	keep_part(blocks, piece, to, end);
	listener->released(listener->context, block->owner, to - from, piece->next == piece);
	piece->next->previous = piece->previous;
	piece->previous->next = piece->next;
	free(piece);
}

/* The lowest piece in the range, or NULL. */
static struct piece *find_first(struct blocks *blocks, struct block range)
{
	struct piece *first = NULL, **node;

	while ((node = tfind(&range, &blocks->tree, compare_blocks))) {
		first = *node;
		if (first->block.address <= range.address)
			break;
		range.size = first->block.address - range.address;
	}
	return first;
}

void blocks_release(struct blocks *blocks, uint64_t address, uint64_t size, bool whole,
		    uint64_t before_ns, const struct release_listener *listener)
{
	struct block range = { .address = address, .size = size };
	uint64_t end = end_of(&range);
	struct piece *piece;

	while (range.address < end && (piece = find_first(blocks, range))) {
		uint64_t next = end_of(&piece->block);

		if (piece->block.born_ns <= before_ns)
			cut(blocks, piece, whole ? &piece->block : &range, listener);
		range.address = next;
		range.size = end - next;
	}
}

void blocks_deinit(struct blocks *blocks)
{
	tdestroy(blocks->tree, free);
	*blocks = (struct blocks){ 0 };
}
