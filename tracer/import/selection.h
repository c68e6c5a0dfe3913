// SPDX-License-Identifier: GPL-2.0-or-later
/* Which of a trace's threads are imported. */
#pragma once

#include "tracer/import/options.h"
#include "tracer/import/task_table.h"
#include "tracer/import/wakeup_stats.h"

/* Gives each task its id in the trace, or NONE. */
struct error *selection_apply(const struct import_options *options, const struct event_log *log,
			      const struct task_table *table, index_vec *ids);

/* With an empty selection, lists the busiest threads so that the user can choose. */
void selection_list_busiest(const struct import_options *options, const struct task_table *table,
			    const struct wakeup_stats *stats, const index_vec *ids);
