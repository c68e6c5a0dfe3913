// SPDX-License-Identifier: GPL-2.0-or-later
/* The last pass of an import: writes the chosen threads and their slices. */
#pragma once

#include "tracer/import/habits.h"
#include "tracer/import/import.h"

/* `roster` and `habits` are from an earlier pass. `ids` has each task's id, or NONE. */
struct error *transcribe(const struct import_options *options, struct journal *journal,
			 const struct roster *roster, const struct habits *habits,
			 const index_vec *ids, struct import_result *result);
