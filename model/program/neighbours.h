// SPDX-License-Identifier: GPL-2.0-or-later
/* The untraced tasks that delayed a program, as tasks of its replay. */
#pragma once

#include "model/analysis/workload.h"
#include "model/program/program.h"

/* Each gets a group of its own. They share room for so many activations. */
void add_neighbours(struct program *program, struct workload *workload, size_t activations);
