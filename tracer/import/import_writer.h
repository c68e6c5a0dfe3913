// SPDX-License-Identifier: GPL-2.0-or-later
/* The last pass of an import: writes the chosen threads and their slices. */
#pragma once

#include "tracer/import/options.h"
#include "tracer/import/task_table.h"
#include "tracer/import/wakeup_stats.h"

/* `table` and `stats` are from the first pass. `ids` has each task's id, or NONE. */
struct error *import_write(const struct import_options *options, struct event_log *log,
			   const struct task_table *table, const struct wakeup_stats *stats,
			   const index_vec *ids, struct import_result *result);
