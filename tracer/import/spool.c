// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/spool.h"

#include <unistd.h>

#include "core/file.h"

enum {
	BATCH_SIZE = 1 << 18
};

struct error *spool_add(struct spool *spool, const struct event *event)
{
	put_raw(&spool->pending, event, sizeof(*event));
	if (spool->pending.len < BATCH_SIZE)
		return NULL;
	spool->stored.len = 0;
	TRY(chunk_put(&spool->codec, &spool->stored, 0, 0, &spool->pending, 1));
	if (!spool->size)
		TRY(file_temporary(&spool->fd));
	spool->pending.len = 0;
	spool->size += (int64_t)spool->stored.len;
	return file_write_temporary(spool->fd, spool->stored.at, spool->stored.len);
}

static struct error *visit_batch(const byte_vec *batch, event_visitor *visit, void *context)
{
	const struct event *events = (const struct event *)batch->at;

	for (size_t i = 0; i < batch->len / sizeof(*events); i++)
		TRY(visit(context, &events[i]));
	return NULL;
}

static bool read_batch(struct spool *spool, int64_t *offset, byte_vec *batch)
{
	uint8_t header[CHUNK_HEADER_SIZE];
	struct chunk chunk;

	if (pread(spool->fd, header, sizeof(header), *offset) != sizeof(header) ||
	    !chunk_get_header(header, &chunk))
		return false;
	vec_reserve(&spool->stored, chunk.stored_size);
	*offset += CHUNK_HEADER_SIZE + chunk.stored_size;
	return pread(spool->fd, spool->stored.at, chunk.stored_size, *offset - chunk.stored_size) ==
		       chunk.stored_size &&
	       chunk_get_payload(&spool->codec, &chunk, spool->stored.at, batch);
}

struct error *spool_scan(struct spool *spool, event_visitor *visit, void *context)
{
	AUTO_VEC byte_vec batch = { 0 };

	for (int64_t offset = 0; offset < spool->size;) {
		if (!read_batch(spool, &offset, &batch))
			return error_new("cannot read a temporary file back; set TMPDIR");
		TRY(visit_batch(&batch, visit, context));
	}
	return visit_batch(&spool->pending, visit, context);
}

void spool_deinit(struct spool *spool)
{
	if (spool->size)
		close(spool->fd);
	vec_free(&spool->pending);
	vec_free(&spool->stored);
	chunk_codec_deinit(&spool->codec);
}
