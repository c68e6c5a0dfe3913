// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is any file, read as far as its lines. Compressing it must change none of them. */
#include <zlib.h>
#include <zstd.h>

#include "core/file.h"
#include "tests/fuzz/fuzzing.h"
#include "tracer/import/file_format.h"
#include "tracer/import/text/lines.h"

struct digest {
	enum file_format format;
	unsigned long crc;
};

/* It stops short of the converters, so no program is started. */
static struct error *read_lines(const void *data, size_t size, struct digest *digest)
{
	CLEANUP(close_fd) int fd = file_holding(data, size);
	CLEANUP(stream_close) struct stream *stream = stream_open(fd, "input", NULL);
	struct lines lines;

	TRY(file_format_recognise(&stream, &digest->format));
	lines = (struct lines){ .stream = stream, .skips_long = digest->format == FORMAT_HTML };
	for (;;) {
		TRY(lines_next(&lines));
		if (!lines.text)
			return NULL;
		lines_strip_escapes(&lines);
		digest->crc = crc32(digest->crc, (const uint8_t *)lines.text, lines.length + 1);
	}
}

static bool digest_of(const void *data, size_t size, struct digest *digest)
{
	struct error *error = read_lines(data, size, digest);
	bool read = !error;

	error_free(error);
	return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t room = ZSTD_compressBound(size);
	AUTO_FREE uint8_t *packed = NEW(uint8_t, room);
	struct digest plain = { 0 }, unpacked = { 0 };

	/* The added layer may be one too many. */
	if (digest_of(data, size, &plain) &&
	    digest_of(packed, ZSTD_compress(packed, room, data, size, 1), &unpacked) &&
	    (plain.format != unpacked.format || plain.crc != unpacked.crc))
		abort();
	return 0;
}
