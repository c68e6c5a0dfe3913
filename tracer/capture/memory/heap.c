// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/memory/heap.h"

#include <unistd.h>

#include "core/table.h"
#include "tracer/capture/memory/blocks.h"

/* The largest of each such period are kept, so that a part of a trace has its own. */
#define LARGEST_PERIOD_NS (100 * NS_PER_MS)

enum {
	MOST_BLOCKS = 1 << 22, /* about 400 MB */
};

struct address_space {
	uint32_t tgid;
	struct blocks blocks, mappings; /* apart, since a mapping may hold blocks */
	UT_hash_handle hh;
};

struct heap {
	const struct capture_context *context;
	struct stacks *stacks;
	struct address_space *spaces;
	size_t block_count;
	uint64_t page_size;
	uint64_t lost;
	int64_t now_ns; /* of the call in hand */

	struct tally largest[LARGEST_ALLOCATIONS];
	size_t largest_count;
	int64_t largest_period;
	size_t largest_boundaries; /* of --on-signal's windows, which also end a period */
};

struct heap *heap_new(const struct capture_context *context, struct stacks *stacks)
{
	struct heap *heap = NEW(struct heap, 1);

	heap->context = context;
	heap->stacks = stacks;
	heap->page_size = getpagesize();
	return heap;
}

static void free_space(struct heap *heap, struct address_space *space)
{
	heap->block_count -= space->blocks.count + space->mappings.count;
	blocks_deinit(&space->blocks);
	blocks_deinit(&space->mappings);
	free(space);
}

void heap_free(struct heap *heap)
{
	if (!heap)
		return;
	table_take_each(space, heap->spaces)
		free_space(heap, space);
	free(heap);
}

static struct address_space *find_space(const struct heap *heap, uint32_t tgid)
{
	struct address_space *space;

	HASH_FIND(hh, heap->spaces, &tgid, sizeof(tgid), space);
	return space;
}

static struct address_space *add_space(struct heap *heap, uint32_t tgid)
{
	struct address_space *space = NEW(struct address_space, 1);

	space->tgid = tgid;
	HASH_ADD(hh, heap->spaces, tgid, sizeof(tgid), space);
	return space;
}

void heap_forget(struct heap *heap, uint32_t tgid)
{
	struct address_space *space = find_space(heap, tgid);

	if (!space)
		return;
	HASH_DEL(heap->spaces, space);
	free_space(heap, space);
}

static struct tally tally_for(const struct heap *heap, enum tally_kind kind, struct owner owner)
{
	return (struct tally){
		.key = { .kind = kind, .thread = owner.thread, .stack = owner.stack },
		.span = { heap->now_ns, heap->now_ns },
	};
}

void heap_flush(struct heap *heap)
{
	for (size_t i = 0; i < heap->largest_count; i++)
		tallies_add(heap->context->tallies, &heap->largest[i]);
	heap->largest_count = 0;
}

static void rank(struct heap *heap, const struct block *block)
{
	struct tally tally = tally_for(heap, TALLY_LARGE, block->owner);
	int64_t period = MAX(heap->now_ns / LARGEST_PERIOD_NS, heap->largest_period);
	size_t boundaries = windows_passed(heap->context->windows, heap->now_ns);
	struct tally *least = heap->largest;

	if (period != heap->largest_period || boundaries != heap->largest_boundaries)
		heap_flush(heap);
	heap->largest_period = period;
	heap->largest_boundaries = boundaries;
	tally.alloc_bytes = block->size;
	if (heap->largest_count < LARGEST_ALLOCATIONS) {
		heap->largest[heap->largest_count++] = tally;
		return;
	}
	for (size_t i = 1; i < LARGEST_ALLOCATIONS; i++) {
		if (heap->largest[i].alloc_bytes < least->alloc_bytes)
			least = &heap->largest[i];
	}
	if (tally.alloc_bytes > least->alloc_bytes)
		*least = tally;
}

static void on_release(void *context, struct owner owner, uint64_t bytes, bool finished)
{
	struct heap *heap = context;
	struct tally tally = tally_for(heap, TALLY_HEAP, owner);

	tally.frees = finished;
	tally.free_bytes = bytes;
	tallies_add(heap->context->tallies, &tally);
}

static void release(struct heap *heap, struct blocks *blocks, const struct heap_event *event,
		    uint64_t address, uint64_t size, uint64_t before_ns)
{
	bool is_mapping = event->kind == HEAP_MAPPING;

	/* mremap() from a size of 0 makes a second mapping, and leaves the first. */
	if (is_mapping && !size)
		return;
	blocks_release(blocks, address, is_mapping ? roundup(size, heap->page_size) : size,
		       !is_mapping, before_ns, &(struct release_listener){ on_release, heap });
}

static void allocate(struct heap *heap, struct blocks *blocks, const struct heap_event *event)
{
	struct block block = {
		.address = event->address,
		.size = event->size,
		.born_ns = event->time_ns,
		.owner = { event->thread, stacks_id(heap->stacks, event->stack) },
	};
	struct tally tally = tally_for(heap, TALLY_HEAP, block.owner);

	/* What was there is gone: by MAP_FIXED, or by a call that has yet to return. */
	release(heap, blocks, event, block.address, block.size, UINT64_MAX);
	if (heap->block_count + blocks->count < MOST_BLOCKS)
		blocks_add(blocks, &block);
	else
		heap->lost++;
	tally.allocs = 1;
	tally.alloc_bytes = block.size;
	tallies_add(heap->context->tallies, &tally);
	rank(heap, &block);
}

void heap_note_call(struct heap *heap, const struct heap_event *event)
{
	struct address_space *space = find_space(heap, event->tgid);
	struct blocks *blocks;

	if (!space && !event->address)
		return;
	space = space ?: add_space(heap, event->tgid);
	blocks = event->kind == HEAP_MAPPING ? &space->mappings : &space->blocks;
	heap->now_ns = (int64_t)event->time_ns - heap->context->origin_ns;
	heap->block_count -= blocks->count;
	if (event->old_address)
		release(heap, blocks, event, event->old_address, event->old_size, event->began_ns);
	if (event->address)
		allocate(heap, blocks, event);
	heap->block_count += blocks->count;
}

uint64_t heap_lost(const struct heap *heap)
{
	return heap->lost;
}
