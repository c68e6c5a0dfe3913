// SPDX-License-Identifier: GPL-2.0-or-later
/* The data of the page's timeline, in bounded size. page/lanes.js decodes it. */
#pragma once

#include <json.h>

#include "report/html/selection.h"

/*
 * Adds "stretches", the selected threads' intervals, if they fit, and otherwise "thread_bins". Adds
 * "group_bins" unless the intervals cover every thread. Each has one lane (a row of the timeline)
 * for each selected thread or group, in the selection's order.
 */
void add_lanes(json_object *timeline, struct workload *workload, const struct selection *selection);
