// SPDX-License-Identifier: GPL-2.0-or-later
/* Random workloads, the same for a seed in every run. */
#pragma once

#include "tests/unit/sketch.h"

/*
 * Fills the sketch, with its slices in the order of their ends, and returns its duration. Seeds
 * take turns at being long or a few milliseconds, and at being exact or coarse, with many ties.
 */
double sketch_at_random(struct sketch *sketch, unsigned seed);
