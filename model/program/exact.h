// SPDX-License-Identifier: GPL-2.0-or-later
/* A task for each thread, and a visit for each of its activations, played once. */
#pragma once

#include "model/program/behaviour.h"

/* Adds the tasks. Every hand-off has a queue to itself. */
void write_exact(struct program *program, struct workload *workload,
		 const struct script_source *source);
