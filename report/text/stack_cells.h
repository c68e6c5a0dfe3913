// SPDX-License-Identifier: GPL-2.0-or-later
/* A stack in a text table: a few of the program's own frames, one to a row. */
#pragma once

#include "core/text.h"
#include "model/analysis/call_sites.h"
#include "model/analysis/tallies.h"
#include "report/text/table.h"

/* Ends a row with the innermost frame, and gives its callers a row each. */
void table_add_stack(struct table *table, const struct call_sites *sites, uint32_t stack,
		     size_t frames);

/* The runtime's function that the program called. */
struct name_text entry_point(const struct call_sites *sites, uint32_t stack);

/* Sums tallies that differ only in what a table leaves out: outer frames, and the wakee's stack. */
void merge_by_shown_frames(tally_vec *tallies, const struct call_sites *sites, size_t frames,
			   bool by_entry_point);
