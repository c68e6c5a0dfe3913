// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/read_ahead.h"

#include <pthread.h>
#include <sched.h>

#include "core/loader.h"

enum {
	MOST_HELPERS = 5, /* more would only wait for the thread that takes the slices */
	SPARE_SLOTS = 3,  /* beyond one for each helper, so that none has to wait at once */
	BYTES_PER_HELPER = 256 << 10, /* once decompressed: fewer are not worth a thread */
	HELPER_STACK_BYTES = 1 << 20,
};

struct slot {
	struct loader loader;
	slice_vec slices;
	bool is_ready, is_sound;
};

struct read_ahead {
	int fd;
	struct stored_block *const *blocks;
	size_t count;
	slices_decoder *decode;
	VEC(struct slot) slots; /* a ring */
	VEC(pthread_t) helpers;

	pthread_mutex_t lock;
	pthread_cond_t slot_freed, slot_ready;
	size_t begun, taken, released; /* counts of blocks */
};

static bool can_begin(const struct read_ahead *reader)
{
	return reader->begun < MIN(reader->count, reader->released + reader->slots.len);
}

/* Gives up the lock meanwhile. */
static void decode_next(struct read_ahead *reader)
{
	struct slot *slot = &reader->slots.at[reader->begun % reader->slots.len];
	const struct stored_block *block = reader->blocks[reader->begun++];
	struct cursor payload;

	pthread_mutex_unlock(&reader->lock);
	slot->is_sound = loader_load(&slot->loader, reader->fd, block, &payload) &&
			 reader->decode(payload, &slot->slices);
	pthread_mutex_lock(&reader->lock);
	slot->is_ready = true;
	pthread_cond_signal(&reader->slot_ready);
}

static void *help(void *context)
{
	struct read_ahead *reader = context;

	pthread_mutex_lock(&reader->lock);
	while (reader->begun < reader->count) {
		if (can_begin(reader))
			decode_next(reader);
		else
			pthread_cond_wait(&reader->slot_freed, &reader->lock);
	}
	pthread_mutex_unlock(&reader->lock);
	return NULL;
}

/* A thread that cannot be had is not missed: the caller decodes whatever nobody has begun. */
static void start_helpers(struct read_ahead *reader, size_t count)
{
	pthread_attr_t attributes;
	pthread_t helper;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
	while (reader->helpers.len < count && !pthread_create(&helper, &attributes, help, reader))
		vec_push(&reader->helpers, helper);
	pthread_attr_destroy(&attributes);
}

static size_t other_cpus(void)
{
	cpu_set_t allowed[TRACE_MAX_CPUS / CPU_SETSIZE];

	if (sched_getaffinity(0, sizeof(allowed), allowed) < 0)
		return 0;
	return CPU_COUNT_S(sizeof(allowed), allowed) - 1;
}

struct read_ahead *read_ahead_new(int fd, const block_list *blocks, slices_decoder *decode)
{
	struct read_ahead *reader = NEW(struct read_ahead, 1);
	struct chunk largest = { 0 };
	size_t plain_bytes = 0, helpers;

	*reader = (struct read_ahead){ .fd = fd,
				       .blocks = blocks->at,
				       .count = blocks->len,
				       .decode = decode,
				       .lock = PTHREAD_MUTEX_INITIALIZER,
				       .slot_freed = PTHREAD_COND_INITIALIZER,
				       .slot_ready = PTHREAD_COND_INITIALIZER };
	vec_each(block, blocks) {
		largest.stored_size = MAX(largest.stored_size, (*block)->chunk.stored_size);
		largest.plain_size = MAX(largest.plain_size, (*block)->chunk.plain_size);
		plain_bytes += (*block)->chunk.plain_size;
	}
	helpers = MIN(other_cpus(), MIN(plain_bytes / BYTES_PER_HELPER, MOST_HELPERS));
	vec_extend(&reader->slots, helpers ? helpers + SPARE_SLOTS : 1);
	/* A helper that allocated would take an arena of 64 MB out of any limit on addresses. */
	for (size_t i = 0; helpers && i < reader->slots.len; i++) {
		loader_reserve(&reader->slots.at[i].loader, &largest);
		vec_reserve(&reader->slots.at[i].slices, SLICES_PER_BLOCK);
	}
	start_helpers(reader, helpers);
	return reader;
}

slice_vec *read_ahead_next(struct read_ahead *reader)
{
	struct slot *slot = &reader->slots.at[reader->taken % reader->slots.len];

	pthread_mutex_lock(&reader->lock);
	reader->released = reader->taken++;
	pthread_cond_signal(&reader->slot_freed);
	while (!slot->is_ready) {
		if (can_begin(reader))
			decode_next(reader);
		else
			pthread_cond_wait(&reader->slot_ready, &reader->lock);
	}
	slot->is_ready = false;
	pthread_mutex_unlock(&reader->lock);
	return slot->is_sound ? &slot->slices : NULL;
}

void read_ahead_free(struct read_ahead *reader)
{
	pthread_mutex_lock(&reader->lock);
	reader->count = reader->begun;
	pthread_cond_broadcast(&reader->slot_freed);
	pthread_mutex_unlock(&reader->lock);
	vec_each(helper, &reader->helpers)
		pthread_join(*helper, NULL);
	vec_each(slot, &reader->slots) {
		loader_deinit(&slot->loader);
		vec_free(&slot->slices);
	}
	vec_free(&reader->slots);
	vec_free(&reader->helpers);
	free(reader);
}
