// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows each unit of an open loop from its arrival through the threads that held it. */
#pragma once

#include "replay/log_plan.h"
#include "replay/logs.h"

#define NEVER_US INT64_MAX

struct unit {
	int64_t arrival_us;
	int64_t end_us;	     /* NEVER_US if it was unfinished when the logs ended */
	int64_t deadline_us; /* when its thread's next arrival was due, or NEVER_US */
	bool lost;	     /* it was sent by a signal that had no waiter */
	bool skipped;	     /* by a relative timer, whose thread came back at end_us */
};

typedef VEC(struct unit) unit_vec;

/* Includes the arrivals, due before until_us, that a late thread never got to. */
void units_follow(unit_vec *units, const struct log_plan *plan, const struct logs *logs,
		  int64_t until_us);
