// SPDX-License-Identifier: GPL-2.0-or-later
/* What the timeline's rows for CPUs need beside the threads' lanes. */
#pragma once

#include <json.h>

#include "model/analysis/workload.h"

/* The longest intervals of neighbours and interrupts, in order. */
void add_intervals(json_object *timeline, struct workload *workload);
