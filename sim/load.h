// SPDX-License-Identifier: GPL-2.0-or-later
/* How much CPU time a program would take. A load of 1 is one CPU. */
#pragma once

#include "model/program/program.h"

/* Sets each task's load on this many CPUs, and returns their sum. */
double predict_component_loads(struct component *component, const struct program *program,
			       uint32_t cpus);
double predict_loads(struct program *program, uint32_t cpus);
