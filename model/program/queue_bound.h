// SPDX-License-Identifier: GPL-2.0-or-later
/* The bound of a queue in user space, which no trace shows directly. */
#pragma once

#include "model/program/demand.h"

/* How many items the station's queue holds, beside those that threads work on. */
double estimate_queue_bound(const struct network *network, const demand_vec *demands,
			    uint32_t station);
