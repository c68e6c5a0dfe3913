// SPDX-License-Identifier: GPL-2.0-or-later
/* The data of the page's timeline, in bounded size. page/lanes.js decodes it. */
#pragma once

#include <json.h>

#include "report/html/selection.h"

/*
 * Adds "stretches" if the selected threads' fit, and otherwise "thread_bins". Adds "group_bins"
 * unless the stretches cover every thread. Each has a lane for each of the selection, in its order.
 */
void add_lanes(json_object *timeline, struct workload *workload, const struct selection *selection);
