// SPDX-License-Identifier: GPL-2.0-or-later
/* The sections of the JSON report that come from --syscalls, --stacks and --memory. */
#pragma once

#include "core/json.h"
#include "model/analysis/workload.h"

/* Adds those that were traced. Equal stacks, and equal frames, are one shared value. */
void json_add_details(json_object *root, const struct workload *workload, size_t most_rows);
