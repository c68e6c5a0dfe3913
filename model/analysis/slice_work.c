// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/slice_work.h"

#include "model/params.h"

int64_t slice_work(const struct machine *machine, const struct slice *slice)
{
	int64_t work_ns = slice->end_ns - slice->start_ns;

	/* The CPU clock is a little off at every switch. Far behind, it shows stolen time. */
	if (slice->clock_ns < (1 - CLOCK_LAG_SHARE) * work_ns - CLOCK_LAG_NS)
		work_ns = slice->clock_ns;
	if (slice->cpu < machine->capacities.len &&
	    machine->capacities.at[slice->cpu] < CAPACITY_FULL)
		work_ns = work_ns / CAPACITY_FULL * machine->capacities.at[slice->cpu];
	return at_top_frequency(slice, work_ns);
}
