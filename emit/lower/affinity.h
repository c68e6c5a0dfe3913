// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a task may run that does not play one traced thread. */
#pragma once

#include "model/program/program.h"

/* A pool gets all its threads' CPUs. Tasks that were split off one get a thread's each. */
void assign_affinities(struct component *component, const struct program *program);
