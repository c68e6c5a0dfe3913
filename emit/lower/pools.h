// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a group's threads instances of one task, with one queue between them. */
#pragma once

#include "model/program/program.h"

/* Pools the tasks of each group that is marked in `pooled`. */
void pool_tasks(struct component *component, const struct program *program, const bool *pooled);
