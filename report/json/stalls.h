// SPDX-License-Identifier: GPL-2.0-or-later
/* Who delayed whom, as JSON. */
#pragma once

#include "core/json.h"
#include "model/stalls/stalls.h"

void json_add_waiting(json_object *group, const struct group_waiting *waiting,
		      const struct grouping *grouping);
void json_add_wait(json_object *object, const struct cpu_wait *wait);
void json_add_worst(json_object *root, const struct stalls *stalls);
