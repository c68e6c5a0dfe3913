// SPDX-License-Identifier: GPL-2.0-or-later
/* Streams that decode another. Each takes ownership of `below`. */
#pragma once

#include "tracer/import/stream.h"

struct stream *decode_zlib(struct stream *below); /* gzip too */
struct stream *decode_zstd(struct stream *below);

/* Takes out the carriage returns that a terminal put before each newline, one or two each. */
struct stream *decode_terminal(struct stream *below, size_t returns);
struct stream *decode_utf16(struct stream *below, bool big_endian);
