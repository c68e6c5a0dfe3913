// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/format/stays.h"

#include "core/priority.h"

enum {
	FLAG_STILL_RUNNABLE = 1,
	FLAG_TRACER = 2
};

void stay_put(byte_vec *out, const struct stay *stay, int64_t *previous_ns)
{
	AUTO_VEC byte_vec record = { 0 };

	put_unsigned(&record, stay->kind);
	put_unsigned(&record, stay->cpu);
	put_signed(&record, stay->span.from_ns - *previous_ns);
	put_unsigned(&record, span_length(stay->span));
	put_unsigned(&record, stay->thread);
	put_unsigned(&record, (stay->still_runnable ? FLAG_STILL_RUNNABLE : 0) |
				      (stay->is_tracer ? FLAG_TRACER : 0));
	put_signed(&record, stay->prio);
	put_blob(&record, stay->name, strnlen(stay->name, THREAD_NAME_SIZE - 1));
	put_blob(out, record.at, record.len);
	*previous_ns = stay->span.from_ns;
}

bool stay_get(struct cursor *in, struct stay *stay, int64_t *previous_ns)
{
	struct cursor record = get_blob(in), name;
	uint64_t kind = get_unsigned(&record), cpu = get_unsigned(&record);
	uint64_t from = *previous_ns + (uint64_t)get_signed(&record);
	uint64_t length = get_unsigned(&record), flags;
	int64_t prio;

	if (cpu >= TRACE_MAX_CPUS || from > TRACE_MAX_NS || length > TRACE_MAX_NS - from)
		return false;
	*stay = (struct stay){ .span = { (int64_t)from, (int64_t)(from + length) },
			       .thread = get_unsigned(&record),
			       .cpu = cpu,
			       .kind = MIN(kind, STAY_KIND_COUNT) };
	flags = get_unsigned(&record);
	stay->still_runnable = flags & FLAG_STILL_RUNNABLE;
	stay->is_tracer = flags & FLAG_TRACER;
	prio = get_signed(&record);
	stay->prio = CLAMP(prio, PRIO_DEADLINE, PRIO_LAST);
	name = get_blob(&record);
	if (cursor_has_more(&name))
		memcpy(stay->name, name.at, MIN(name.end - name.at, THREAD_NAME_SIZE - 1));
	*previous_ns = stay->span.from_ns;
	return !record.overrun && !in->overrun;
}
