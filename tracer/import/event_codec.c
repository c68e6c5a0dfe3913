// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/event_codec.h"

/* Of a fixed size, since it is read several times and speed matters more than room. */
struct __attribute__((packed)) record {
	uint32_t time_step_ns, number_step;
	uint32_t current_tid;
	uint16_t value;
	uint8_t kind : 4, origin : 3;
	bool is_followed : 1;	/* by a struct wide_fields */
	uint8_t subject, other; /* places among the recent tasks; or more, and it follows */
};

struct wide_fields {
	int64_t time_ns;
	uint64_t number, value;
	uint64_t current_tgid;
};

_Static_assert(EVENT_KIND_COUNT <= 1 << 4 && ORIGIN_DEVICE < 1 << 3, "they fit a record");

static uint8_t place_of(const struct task_info *task)
{
	uint64_t name;

	memcpy(&name, task->name, sizeof(name));
	return ((name + task->tid) * UINT64_C(0x9e3779b97f4a7c15) >> 32) % RECENT_TASKS;
}

static inline uint8_t encode_task(struct event_codec *codec, uint8_t **end,
				  const struct task_info *task)
{
	uint8_t place = place_of(task);

	if (memcmp(&codec->recent[place], task, sizeof(*task)) == 0)
		return place;
	codec->recent[place] = *task;
	*end = mempcpy(*end, task, sizeof(*task));
	return RECENT_TASKS + place;
}

void event_encode(struct event_codec *codec, byte_vec *out, const struct event *event)
{
	struct wide_fields wide = { event->time_ns, event->number, event->value,
				    event->current_tgid };
	uint64_t time_step_ns = event->time_ns - codec->event.time_ns;
	uint64_t number_step = event->number - codec->event.number;
	struct record record = {
		.time_step_ns = time_step_ns,
		.number_step = number_step,
		.current_tid = event->current_tid,
		.value = event->value,
		.kind = event->kind,
		.origin = event->origin,
		.is_followed = (time_step_ns | number_step) > UINT32_MAX ||
			       event->value > UINT16_MAX || event->current_tgid,
	};
	uint8_t *end;

	vec_reserve(out, out->len + sizeof(record) + sizeof(wide) + 2 * sizeof(struct task_info));
	end = out->at + out->len + sizeof(record);
	if (record.is_followed)
		end = mempcpy(end, &wide, sizeof(wide));
	record.subject = encode_task(codec, &end, &event->subject);
	record.other = encode_task(codec, &end, &event->other);
	memcpy(out->at + out->len, &record, sizeof(record));
	out->len = end - out->at;
	codec->event.time_ns = event->time_ns;
	codec->event.number = event->number;
}

/* The bytes are wlsynth's own, so they are not checked. */
static inline void take(struct cursor *in, void *out, size_t size)
{
	memcpy(out, in->at, size);
	in->at += size;
}

static inline struct task_info decode_task(struct event_codec *codec, struct cursor *in,
					   uint8_t place)
{
	if (place >= RECENT_TASKS)
		take(in, &codec->recent[place % RECENT_TASKS], sizeof(struct task_info));
	return codec->recent[place % RECENT_TASKS];
}

void event_decode(struct event_codec *codec, struct cursor *in)
{
	struct event *event = &codec->event;
	struct wide_fields wide;
	struct record record;

	take(in, &record, sizeof(record));
	if (record.is_followed) {
		take(in, &wide, sizeof(wide));
		wide.time_ns += codec->shift_ns;
	} else {
		wide = (struct wide_fields){ event->time_ns + record.time_step_ns,
					     event->number + record.number_step, record.value, 0 };
	}
	event->time_ns = wide.time_ns;
	event->number = wide.number;
	event->value = wide.value;
	event->current_tgid = wide.current_tgid;
	event->current_tid = record.current_tid;
	event->kind = record.kind;
	event->origin = record.origin;
	event->subject = decode_task(codec, in, record.subject);
	event->other = decode_task(codec, in, record.other);
}
