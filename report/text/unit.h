// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of the text report that tells of messages and of the unit of work. */
#pragma once

#include <stdio.h>

#include "model/analysis/workload.h"

/* Each begins with an empty line, and prints nothing if there is nothing to tell. */
void print_messages(FILE *out, const struct grouping *grouping);
void print_unit(FILE *out, const struct workload *workload);
