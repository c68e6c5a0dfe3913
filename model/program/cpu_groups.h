// SPDX-License-Identifier: GPL-2.0-or-later
/* The cgroups that bear on how a program is scheduled. */
#pragma once

#include "model/analysis/workload.h"
#include "model/program/program.h"

/* Fills program->cpu_groups, and places each of the program's groups in one of them or in none. */
void find_cpu_groups(struct program *program, const struct workload *workload);
