// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/spool.h"

#include <unistd.h>

#include "core/file.h"
#include "core/heap.h"
#include "tracer/import/event_codec.h"

enum {
	BATCH_SIZE = 30 << 10
};

struct batch {
	int64_t offset;
	size_t size;
};

struct spool_cpu {
	struct event_codec codec;
	VEC(struct batch) batches; /* in the file */
	byte_vec pending;
};

struct reader {
	const struct spool_cpu *cpu;
	size_t next_batch;
	byte_vec batch;
	struct cursor in;
	struct event_codec codec;
};

struct error *spool_add(struct spool *spool, uint32_t source, const struct event *event)
{
	uint32_t index = event->cpu * IMPORT_MAX_SOURCES + source;
	struct spool_cpu *cpu;
	struct batch batch;

	vec_extend(&spool->cpus, index + 1);
	cpu = spool->cpus.at[index];
	if (!cpu)
		cpu = spool->cpus.at[index] = NEW(struct spool_cpu, 1);
	event_encode(&cpu->codec, &cpu->pending, event);
	if (cpu->pending.len < BATCH_SIZE)
		return NULL;
	if (!spool->size)
		TRY(file_temporary(&spool->fd));
	batch = *vec_push(&cpu->batches, { spool->size, cpu->pending.len });
	spool->size += (int64_t)batch.size;
	cpu->pending.len = 0;
	return file_write_temporary(spool->fd, cpu->pending.at, batch.size);
}

/* Leaves `in` empty after the last one. */
static struct error *load_batch(const struct spool *spool, struct reader *reader)
{
	const struct spool_cpu *cpu = reader->cpu;
	const byte_vec *bytes = &cpu->pending;
	size_t number = reader->next_batch++;

	if (number < cpu->batches.len) {
		const struct batch *batch = &cpu->batches.at[number];

		vec_reserve(&reader->batch, batch->size);
		reader->batch.len = batch->size;
		bytes = &reader->batch;
		if (pread(spool->fd, bytes->at, batch->size, batch->offset) != (ssize_t)batch->size)
			return error_new("cannot read a temporary file back; set TMPDIR");
	}
	if (number <= cpu->batches.len)
		reader->in = (struct cursor){ .at = bytes->at, .end = bytes->at + bytes->len };
	return NULL;
}

/* A CPU's next event. */
struct head {
	int64_t time_ns;
	struct reader *reader;
};

static inline bool comes_first(const struct head *a, const struct head *b)
{
	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns;
	return a->reader->codec.event.number < b->reader->codec.event.number;
}

static struct error *merge(const struct spool *spool, struct reader *readers,
			   const int64_t *shifts_ns, event_visitor *visit, void *context)
{
	AUTO_VEC VEC(struct head) heads = { 0 };

	for (uint32_t index = 0; index < spool->cpus.len; index++) {
		uint32_t cpu = index / IMPORT_MAX_SOURCES;
		struct reader *reader = &readers[index];

		if (!spool->cpus.at[index])
			continue;
		reader->cpu = spool->cpus.at[index];
		event_codec_start_reading(&reader->codec, cpu, shifts_ns[cpu]);
		TRY(load_batch(spool, reader));
		event_decode(&reader->codec, &reader->in);
		heap_push(&heads, comes_first, { reader->codec.event.time_ns, reader });
	}
	while (heads.len) {
		struct reader *reader = heads.at->reader;

		TRY(visit(context, &reader->codec.event));
		if (!cursor_has_more(&reader->in))
			TRY(load_batch(spool, reader));
		if (cursor_has_more(&reader->in)) {
			event_decode(&reader->codec, &reader->in);
			heads.at->time_ns = reader->codec.event.time_ns;
			heap_sink_top(&heads, comes_first);
		} else {
			heap_pop(&heads, comes_first);
		}
	}
	return NULL;
}

struct error *spool_scan(const struct spool *spool, const int64_t *shifts_ns, event_visitor *visit,
			 void *context)
{
	AUTO_FREE struct reader *readers = NEW(struct reader, spool->cpus.len);
	struct error *error = merge(spool, readers, shifts_ns, visit, context);

	for (size_t i = 0; i < spool->cpus.len; i++)
		vec_free(&readers[i].batch);
	return error;
}

void spool_deinit(struct spool *spool)
{
	if (spool->size)
		close(spool->fd);
	vec_each(cpu, &spool->cpus) {
		if (!*cpu)
			continue;
		vec_free(&(*cpu)->batches);
		vec_free(&(*cpu)->pending);
		free(*cpu);
	}
	vec_free(&spool->cpus);
}
