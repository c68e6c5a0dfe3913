// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/stream/seekable.h"

#include <unistd.h>

#include "core/file.h"
#include "core/stream/compression.h"
#include "core/text.h"

static struct error *copy_all(struct stream *stream, int to, int64_t most_bytes)
{
	while (stream_waiting(stream)) {
		if (stream->produced > (uint64_t)most_bytes)
			return error_new(
				"%s goes on past %s; save it as a plain file, and name that",
				stream->name, text_size(most_bytes).text);
		TRY(file_write_temporary(to, stream_bytes(stream), stream_waiting(stream)));
		stream->taken = stream->buffer.len;
		TRY(stream_fill(stream, 1));
	}
	return NULL;
}

/* Leaves *copy alone if the file will do as it is. */
static struct error *copy_if_needed(int fd, const char *name, head_check *check, int64_t most_bytes,
				    int *copy)
{
	CLEANUP(stream_close) struct stream *stream = stream_open(fd, name, NULL);
	bool is_seekable = lseek(fd, 0, SEEK_CUR) == 0;
	struct error *error, *archive;

	TRY(stream_fill(stream, FILE_HEAD_SIZE));
	stream = decompress(stream);
	TRY(stream_fill(stream, FILE_HEAD_SIZE));
	error = check(stream_bytes(stream), stream_waiting(stream), name);
	archive = error ? refuse_archives(stream) : NULL;
	if (archive)
		error_free(error);
	TRY(archive ?: error);
	if (is_seekable && !stream->below)
		return NULL;
	return file_temporary(copy) ?: copy_all(stream, *copy, most_bytes);
}

struct error *file_make_seekable(int *fd, const char *name, head_check *check, int64_t most_bytes)
{
	CLEANUP(close_fd) int other = -1;
	struct error *error = copy_if_needed(*fd, name, check, most_bytes, &other);

	if (other >= 0)
		SWAP(*fd, other);
	if (error)
		close_fd(fd);
	return error;
}
