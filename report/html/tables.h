// SPDX-License-Identifier: GPL-2.0-or-later
/* The JSON report, cut down to what a page has room for. */
#pragma once

#include <json.h>

#include "report/html/selection.h"

/*
 * Has only the selection's threads and groups, and no "edges". Beside each array that lost
 * elements, KEY_omitted counts them. The caller releases it.
 */
json_object *trimmed_report(struct workload *workload, const struct selection *selection);
