// SPDX-License-Identifier: GPL-2.0-or-later
/* Recognises a file's format by its first bytes. */
#pragma once

#include "core/stream/stream.h"

enum {
	PERFETTO_PACKET_TAG = 0x0a
};

enum file_format {
	FORMAT_TEXT,
	FORMAT_HTML, /* systrace: the same lines, among very long ones */
	FORMAT_TRACE_DAT,
	FORMAT_PERF_DATA,
	FORMAT_PERFETTO,
};

/* Stacks on *stream the decoders for its compression and encoding. */
struct error *file_format_recognise(struct stream **stream, enum file_format *format);
