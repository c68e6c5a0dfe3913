// SPDX-License-Identifier: GPL-2.0-or-later
/* What no trace shows directly of a queue in user space: its bound, and the work of its items. */
#pragma once

#include "model/program/demand.h"

/* How many items the station's queue holds, beside those that threads work on. */
double estimate_queue_bound(const struct network *network, const demand_vec *demands,
			    uint32_t station);

/*
 * A thread that finds another item queued does not block, and a sibling that was woken for that
 * item finds none. So a burst is not an item. Fills in the work of single items, by station, where
 * an open loop feeds such a queue and that happens.
 */
void measure_queued_items(struct histogram *items, const struct network *network,
			  const demand_vec *demands);
