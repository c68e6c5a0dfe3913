// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/cpu_intervals.h"

#include "core/priority.h"

enum {
	FLAG_STILL_RUNNABLE = 1,
	FLAG_TRACER = 2
};

void interval_put(byte_vec *out, const struct cpu_interval *interval, int64_t *previous_ns)
{
	AUTO_VEC byte_vec record = { 0 };

	put_unsigned(&record, interval->kind);
	put_unsigned(&record, interval->cpu);
	put_signed(&record, interval->span.from_ns - *previous_ns);
	put_unsigned(&record, span_length(interval->span));
	put_unsigned(&record, interval->thread);
	put_unsigned(&record, (interval->still_runnable ? FLAG_STILL_RUNNABLE : 0) |
				      (interval->is_tracer ? FLAG_TRACER : 0));
	put_signed(&record, interval->prio);
	put_blob(&record, interval->name, strnlen(interval->name, THREAD_NAME_SIZE - 1));
	put_blob(out, record.at, record.len);
	*previous_ns = interval->span.from_ns;
}

bool interval_get(struct cursor *in, struct cpu_interval *interval, int64_t *previous_ns)
{
	struct cursor record = get_blob(in), name;
	uint64_t kind = get_unsigned(&record), cpu = get_unsigned(&record);
	uint64_t from = *previous_ns + (uint64_t)get_signed(&record);
	uint64_t length = get_unsigned(&record), flags;
	int64_t prio;

	if (cpu >= TRACE_MAX_CPUS || from > TRACE_MAX_NS || length > TRACE_MAX_NS - from)
		return false;
	*interval = (struct cpu_interval){ .span = { (int64_t)from, (int64_t)(from + length) },
					   .thread = get_unsigned(&record),
					   .cpu = cpu,
					   .kind = MIN(kind, INTERVAL_KIND_COUNT) };
	flags = get_unsigned(&record);
	interval->still_runnable = flags & FLAG_STILL_RUNNABLE;
	interval->is_tracer = flags & FLAG_TRACER;
	prio = get_signed(&record);
	interval->prio = CLAMP(prio, PRIO_DEADLINE, PRIO_LAST);
	name = get_blob(&record);
	if (cursor_has_more(&name))
		memcpy(interval->name, name.at, MIN(name.end - name.at, THREAD_NAME_SIZE - 1));
	*previous_ns = interval->span.from_ns;
	return !record.overrun && !in->overrun;
}
