// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of the text report that come from --syscalls, --stacks and --memory. */
#pragma once

#include <stdio.h>

#include "model/analysis/workload.h"

/* Prints those that were traced, each after an empty line. */
void print_details(FILE *out, const struct workload *workload);
