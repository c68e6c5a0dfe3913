// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines between events: headers that describe the machine, and notices of lost events. */
#pragma once

#include "tracer/import/event_log.h"

/* Passes over any line that it does not know. */
struct error *read_metadata(const char *line, struct event_log *log);
