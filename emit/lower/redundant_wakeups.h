// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A trace shows only the wake-ups that found a thread waiting. Where signals can be lost, a replay
 * needs the others too: they do nothing unless the thread has gone back to waiting.
 */
#pragma once

#include "model/program/program.h"

/* Multiplies the sends to each task by redundancy[task], spread evenly over the senders' work. */
void add_redundant_wakeups(struct component *component, const double *redundancy);
