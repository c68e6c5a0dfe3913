// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/interval_rings.h"

#include "core/priority.h"

static struct cpu_interval interval_from_event(const struct interval_event *event,
					       int64_t origin_ns)
{
	static const uint8_t kinds[] = {
		[OCCUPANT_TASK] = INTERVAL_NEIGHBOUR,	   [OCCUPANT_IDLE] = INTERVAL_IDLE,
		[OCCUPANT_INTERRUPT] = INTERVAL_INTERRUPT, [OCCUPANT_QUEUED] = INTERVAL_QUEUED,
		[OCCUPANT_THROTTLED] = INTERVAL_THROTTLED,
	};
	struct cpu_interval interval = { .span.to_ns = MAX((int64_t)event->to_ns - origin_ns, 0),
					 .cpu = event->cpu,
					 .kind = kinds[event->occupant % ARRAY_SIZE(kinds)] };

	interval.span.from_ns = CLAMP((int64_t)event->from_ns - origin_ns, 0, interval.span.to_ns);
	if (interval.kind == INTERVAL_NEIGHBOUR || interval_is_of_traced_thread(&interval))
		interval.thread = event->id;
	if (interval.kind != INTERVAL_NEIGHBOUR)
		return interval;
	interval.still_runnable = event->still_runnable;
	interval.is_tracer = event->is_tracer;
	interval.prio = CLAMP(event->prio, PRIO_DEADLINE, PRIO_LAST);
	memcpy(interval.name, event->name, strnlen(event->name, sizeof(interval.name) - 1));
	return interval;
}

static uint64_t written(const struct shared_memory *memory, uint32_t cpu)
{
	return __atomic_load_n(&memory->cpus[cpu].intervals, __ATOMIC_ACQUIRE);
}

void interval_rings_drain(const struct shared_memory *memory, uint64_t *positions,
			  struct interval_filter *filter)
{
	int64_t origin_ns = memory->globals->origin_ns;

	for (uint32_t cpu = 0; cpu < memory->cpu_count; cpu++) {
		uint64_t head = written(memory, cpu);

		/* The older half is left alone, so that no slot is read while it is overwritten. */
		for (uint64_t at = MAX(positions[cpu], head - MIN(head, INTERVAL_SLOTS / 2));
		     at < head; at++) {
			struct cpu_interval interval = interval_from_event(
				&memory->intervals[cpu * INTERVAL_SLOTS + at % INTERVAL_SLOTS],
				origin_ns);

			/* Unless this thread has been kept from its CPU for long. */
			if (at % (INTERVAL_SLOTS / 16) == 0 &&
			    written(memory, cpu) - at > INTERVAL_SLOTS * 3 / 4)
				break;
			if (span_length(interval.span) > 0)
				interval_filter_add(filter, &interval);
		}
		positions[cpu] = head;
	}
}
