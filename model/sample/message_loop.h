// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides whether the main unit of work can be modelled by its messages alone. */
#pragma once

#include "model/analysis/workload.h"

/*
 * Marks the groups of the main unit's loop, if they either answer each other's requests or form a
 * pipeline of bounded streams, and do nearly all of the unit's work. Otherwise it marks none.
 */
void find_message_loop(const struct workload *workload, bool *in_loop);

/* Whether the flow runs between two groups of the loop. */
static inline bool flow_is_within(const struct flow *flow, const bool *in_loop)
{
	return flow->sender != NONE && flow->receiver != NONE && flow->sender != flow->receiver &&
	       in_loop[flow->sender] && in_loop[flow->receiver];
}

/* How many messages the streams into a group hold together; 0 if that is not known. */
double stream_capacity(const struct grouping *grouping, uint32_t receiver);
