// SPDX-License-Identifier: GPL-2.0-or-later
/* The importer of Perfetto's protobuf. It holds one packet at a time. */
#pragma once

#include "core/stream/stream.h"
#include "tracer/import/event_log.h"

struct error *read_perfetto(struct stream *stream, struct event_log *log);
