// SPDX-License-Identifier: GPL-2.0-or-later
/* The output formats of `wlsynth report`. */
#pragma once

#include <json.h>
#include <stdio.h>

#include "model/analysis/workload.h"

void report_text(FILE *out, struct workload *workload);
void report_json(FILE *out, struct workload *workload);
void report_dot(FILE *out, struct workload *workload);

/* With so many of the longest delays and slowest requests; the text has nothing else. */
void report_worst_text(FILE *out, struct workload *workload, size_t worst,
		       const char *const span_options[2]);
void report_worst_json(FILE *out, struct workload *workload, size_t worst);

/*
 * What report_json() prints. The caller releases it. If `positions` (by thread id) is given, all
 * edges are left out, as are the threads that are NONE in it: they could take gigabytes.
 */
json_object *report_json_object(struct workload *workload, const uint32_t *positions);
