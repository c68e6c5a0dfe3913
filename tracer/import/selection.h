// SPDX-License-Identifier: GPL-2.0-or-later
/* Which of a foreign trace's threads are imported. */
#pragma once

#include "tracer/import/habits.h"
#include "tracer/import/import.h"

/* Fails before any work is done if the journal cannot answer the selection. */
struct error *selection_check(const struct selection *selection, const struct journal *journal);

/* Gives each task its id in the trace, or NONE. */
struct error *selection_apply(const struct import_options *options, const struct roster *roster,
			      index_vec *ids);

/* Helps the user to choose, if they have not. */
void selection_list_busiest(const struct import_options *options, const struct roster *roster,
			    const struct habits *habits, const index_vec *ids);
