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

/* A part of a report, all of which could take gigabytes. It has no edges between threads. */
struct report_extent {
	const uint32_t *thread_position, *group_position; /* NONE for one that is left out */
	size_t most_rows;				  /* in any other table: the commonest */
};

/* What report_json() prints, or with an extent a part of that. The caller releases it. */
json_object *report_json_object(struct workload *workload, const struct report_extent *extent);
