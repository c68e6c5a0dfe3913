// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes each station's behaviour out as the steps of tasks. */
#pragma once

#include "model/program/behaviour.h"

/* Adds the tasks and the locks to a program that has its queues. */
void write_scripts(struct program *program, const struct script_source *source);
