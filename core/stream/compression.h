// SPDX-License-Identifier: GPL-2.0-or-later
/* Streams that decompress another, of which they take ownership. */
#pragma once

#include "core/stream/stream.h"

struct stream *decode_zlib(struct stream *below); /* gzip too */
struct stream *decode_zstd(struct stream *below);

/* Stacks a decoder on a stream whose waiting bytes start gzip or zstd. Others come back as they
 * are. */
struct stream *decompress(struct stream *stream);

/* If the waiting bytes start an archive or a compression that is not read, says how to unpack it.
 */
struct error *refuse_archives(const struct stream *stream);
