// SPDX-License-Identifier: GPL-2.0-or-later
#include "sim/units.h"

uint32_t unit_arrive(unit_vec *units, int64_t time_ns)
{
	vec_push(units, { time_ns, time_ns });
	return units->len;
}

void unit_reach(unit_vec *units, uint32_t unit, int64_t time_ns)
{
	if (unit)
		units->at[unit - 1].to_ns = time_ns;
}

uint32_t unit_take(struct unit_queue *queue)
{
	return queue->taken < queue->units.len ? queue->units.at[queue->taken++] : 0;
}

void units_add_latencies(const unit_vec *units, struct histogram *latencies)
{
	vec_each(unit, units) {
		if (span_length(*unit) > 0)
			histogram_add(latencies, span_length(*unit));
	}
}
