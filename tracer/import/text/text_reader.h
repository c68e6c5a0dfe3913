// SPDX-License-Identifier: GPL-2.0-or-later
/* The importer of ftrace's, trace-cmd's, perf's and atrace's text. */
#pragma once

#include "tracer/import/event_log.h"
#include "tracer/import/text/lines.h"

struct error *read_text(struct lines *lines, struct event_log *log);
