// SPDX-License-Identifier: GPL-2.0-or-later
/* The page's histograms of bursts and wake-up latencies. */
#pragma once

#include <json.h>

#include "report/html/selection.h"

/* Adds "bursts" and "latencies" to each element of `groups`, which are the selection's. */
void add_distributions(json_object *groups, struct workload *workload,
		       const struct selection *selection);
