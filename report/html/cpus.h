// SPDX-License-Identifier: GPL-2.0-or-later
/* What the timeline's rows for CPUs need beside the threads' lanes. */
#pragma once

#include <json.h>

#include "model/analysis/workload.h"

/* The longest stays of neighbours and interrupts, in order. */
void add_stays(json_object *timeline, struct workload *workload);
