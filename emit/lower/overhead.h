// SPDX-License-Identifier: GPL-2.0-or-later
/* A traced burst includes the cost of its own block and wake-ups, which the replay will pay anew.
 */
#pragma once

#include "model/program/program.h"

/* How many of a second's waits the player cannot make as short as they were. */
struct shortfall {
	double bursts, sleeps;
};

/*
 * Takes those costs out of each activation and the timer slack out of each sleep, and rounds times
 * to microseconds. Adds to `shortfall`.
 */
void deduct_overhead(struct component *component, const struct host *host, bool has_slack,
		     struct shortfall *shortfall);
