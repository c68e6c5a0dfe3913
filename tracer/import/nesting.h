// SPDX-License-Identifier: GPL-2.0-or-later
/* Which interrupt a CPU is in, from a line's flags and from any entry and exit events. */
#pragma once

#include "tracer/import/heading.h"

enum level {
	LEVEL_SOFTIRQ,
	LEVEL_HARDIRQ,
	LEVEL_TIMER, /* within either */
	LEVEL_COUNT,
};

/* Of one CPU. All zeroes is outside any. */
struct nesting {
	uint8_t origins[LEVEL_COUNT]; /* enum origin */
	bool has_exits[LEVEL_COUNT];
};

void nesting_enter(struct nesting *nesting, enum level level, const char *fields);
void nesting_leave(struct nesting *nesting, enum level level);

/* No interrupt spans a context switch. */
void nesting_leave_all(struct nesting *nesting);

enum origin nesting_origin(const struct nesting *nesting, const struct heading *heading);
