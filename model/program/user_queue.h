// SPDX-License-Identifier: GPL-2.0-or-later
/* What no trace shows directly of a queue in user space: its bound, and the work of its items. */
#pragma once

#include "model/program/demand.h"

/* How many items the station's queue holds, beside those that threads work on. */
double estimate_queue_bound(const struct network *network, const demand_vec *demands,
			    uint32_t station);

/*
 * A thread that finds another item queued does not block, and a sibling that was woken for that
 * item finds none. So a burst is not an item. Where an open loop feeds such a queue, this puts the
 * work of single items in place of the bursts.
 */
void split_queued_bursts(demand_vec *demands, const struct network *network);
