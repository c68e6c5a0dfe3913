// SPDX-License-Identifier: GPL-2.0-or-later
/* `wlsynth report --perfetto`: a file for Perfetto's UI. */
#pragma once

#include <stdio.h>

#include "model/analysis/workload.h"

void report_perfetto(FILE *out, struct workload *workload);
