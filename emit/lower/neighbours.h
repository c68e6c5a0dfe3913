// SPDX-License-Identifier: GPL-2.0-or-later
/* Neighbours wait only for their clocks, so any dialect can say them as they are. */
#pragma once

#include "emit/dialect.h"

/* Appends their groups and their tasks to a lowered program. */
void add_neighbours(struct program *lowered, const struct program *neighbours,
		    const struct file_settings *settings);
