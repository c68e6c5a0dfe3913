// SPDX-License-Identifier: GPL-2.0-or-later
/* Merges tallies that are close in time, so that a trace holds a few a second of each key. */
#pragma once

#include "core/format/details.h"
#include "tracer/record/windows.h"

struct tallies;

typedef void tally_sink(void *context, const struct tally *tally);

/* Tallies on different sides of a window's boundary stay apart. */
struct tallies *tallies_new(struct windows *windows, tally_sink *sink, void *context);
void tallies_free(struct tallies *tallies);

/* Its times count from the trace's start, gaps included. Its thread need not be described yet. */
void tallies_add(struct tallies *tallies, const struct tally *tally);

/* Passes all that is pending to the sink, as tallies_add() does when there is much. */
void tallies_flush(struct tallies *tallies);
