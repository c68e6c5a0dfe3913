// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/stay_rings.h"

#include "core/priority.h"

static struct stay stay_from_event(const struct stay_event *event, int64_t origin_ns)
{
	static const uint8_t kinds[] = {
		[OCCUPANT_TASK] = STAY_NEIGHBOUR,      [OCCUPANT_IDLE] = STAY_IDLE,
		[OCCUPANT_INTERRUPT] = STAY_INTERRUPT, [OCCUPANT_QUEUED] = STAY_QUEUED,
		[OCCUPANT_THROTTLED] = STAY_THROTTLED,
	};
	struct stay stay = { .span.to_ns = MAX((int64_t)event->to_ns - origin_ns, 0),
			     .cpu = event->cpu,
			     .kind = kinds[event->occupant % ARRAY_SIZE(kinds)] };

	stay.span.from_ns = CLAMP((int64_t)event->from_ns - origin_ns, 0, stay.span.to_ns);
	if (stay.kind == STAY_NEIGHBOUR || stay_is_of_traced_thread(&stay))
		stay.thread = event->id;
	if (stay.kind != STAY_NEIGHBOUR)
		return stay;
	stay.still_runnable = event->still_runnable;
	stay.is_tracer = event->is_tracer;
	stay.prio = CLAMP(event->prio, PRIO_DEADLINE, PRIO_LAST);
	memcpy(stay.name, event->name, strnlen(event->name, sizeof(stay.name) - 1));
	return stay;
}

static uint64_t written(const struct shared_memory *memory, uint32_t cpu)
{
	return __atomic_load_n(&memory->cpus[cpu].stays, __ATOMIC_ACQUIRE);
}

void stay_rings_drain(const struct shared_memory *memory, uint64_t *positions,
		      struct stay_filter *filter)
{
	int64_t origin_ns = memory->globals->origin_ns;

	for (uint32_t cpu = 0; cpu < memory->cpu_count; cpu++) {
		uint64_t head = written(memory, cpu);

		/* The older half is left alone, so that no slot is read while it is overwritten. */
		for (uint64_t at = MAX(positions[cpu], head - MIN(head, STAY_SLOTS / 2)); at < head;
		     at++) {
			struct stay stay = stay_from_event(
				&memory->stays[cpu * STAY_SLOTS + at % STAY_SLOTS], origin_ns);

			/* Unless this thread has been kept from its CPU for long. */
			if (at % (STAY_SLOTS / 16) == 0 &&
			    written(memory, cpu) - at > STAY_SLOTS * 3 / 4)
				break;
			if (span_length(stay.span) > 0)
				stay_filter_add(filter, &stay);
		}
		positions[cpu] = head;
	}
}
