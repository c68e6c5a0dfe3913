// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Threads that share a clock all start at the first of its periods, and so would bring each arrival
 * several times over. These give each of them arrivals, and a clock, of its own.
 */
#pragma once

#include "model/program/program.h"

/* Deals the units of the first task out to a task for each of its threads. */
void deal_out_arrivals(struct component *component);

/* Sets the periods and delays from when each arrival is due in a pass of that length. */
void set_own_clocks(struct component *component, int64_t pass_ns);
