// SPDX-License-Identifier: GPL-2.0-or-later
/* A task's threads start at one moment and play one script. These keep them from being a herd. */
#pragma once

#include "emit/dialect.h"

/* For the pools that wait only for sleeps and io to end. */
void stagger_pools(struct component *component, const struct dialect *dialect);

/* Gives each task that models a cohort all its threads. Until then, it is lowered as one. */
void multiply_cohorts(struct program *program, const struct dialect *dialect);
