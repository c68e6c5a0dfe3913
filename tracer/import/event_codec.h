// SPDX-License-Identifier: GPL-2.0-or-later
/* The few bytes in which an event is spooled: each tells how it differs from those before it. */
#pragma once

#include "core/format/bytes.h"
#include "tracer/import/event.h"

enum {
	RECENT_TASKS = 128
};

/* Of one CPU's events, for writing or for reading. It starts zeroed. */
struct event_codec {
	struct event event; /* the latest */
	int64_t shift_ns;
	struct task_info recent[RECENT_TASKS];
};

void event_encode(struct event_codec *codec, byte_vec *out, const struct event *event);

/* The events will be of this CPU, and later by `shift_ns`. */
static inline void event_codec_start_reading(struct event_codec *codec, uint32_t cpu,
					     int64_t shift_ns)
{
	codec->event.cpu = cpu;
	codec->event.time_ns = codec->shift_ns = shift_ns;
}

/* Into codec->event. */
void event_decode(struct event_codec *codec, struct cursor *in);
