// SPDX-License-Identifier: GPL-2.0-or-later
/* The untraced load that competed with a program, as tasks of its own. */
#pragma once

#include "model/analysis/workload.h"
#include "model/program/program.h"

/* The result has only groups and one component, or nothing if no neighbour mattered. */
void neighbours_build(struct program *neighbours, struct workload *workload, size_t activations,
		      bool plays_once);
