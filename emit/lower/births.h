// SPDX-License-Identifier: GPL-2.0-or-later
/* For a player that can create threads and processes. */
#pragma once

#include "model/program/program.h"

bool task_has_birth(const struct task *task);

/* A task whose pass is one whole life gets a channel of births, and a new thread for each pass. */
void separate_births(struct component *component);
