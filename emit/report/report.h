// SPDX-License-Identifier: GPL-2.0-or-later
/* The forms of `wlsynth report`. */
#pragma once

#include <json.h>
#include <stdio.h>

#include "model/workload.h"

void report_text(FILE *out, struct workload *workload);
void report_json(FILE *out, struct workload *workload);
void report_dot(FILE *out, struct workload *workload);

/* What report_json() prints. The caller releases it. */
json_object *report_json_object(struct workload *workload);
