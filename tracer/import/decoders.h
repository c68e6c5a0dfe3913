// SPDX-License-Identifier: GPL-2.0-or-later
/* Streams that decode another. Each takes ownership of `below`. */
#pragma once

#include "core/stream/stream.h"

/* Takes out the carriage returns that a terminal put before each newline, one or two each. */
struct stream *decode_terminal(struct stream *below, size_t returns);
struct stream *decode_utf16(struct stream *below, bool big_endian);
