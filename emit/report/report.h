// SPDX-License-Identifier: GPL-2.0-or-later
/* The forms of `wlsynth report`. */
#pragma once

#include <stdio.h>

#include "model/workload.h"

void report_text(FILE *out, const struct workload *workload);
void report_json(FILE *out, const struct workload *workload);
void report_dot(FILE *out, const struct workload *workload);
