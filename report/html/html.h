// SPDX-License-Identifier: GPL-2.0-or-later
/* `wlsynth report --html`: one page that needs no network. */
#pragma once

#include <stdio.h>

#include "model/analysis/workload.h"

void report_html(FILE *out, struct workload *workload);

/* The same, with so many of the longest delays. */
void report_worst_html(FILE *out, struct workload *workload, size_t worst);
