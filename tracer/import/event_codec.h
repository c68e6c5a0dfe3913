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
	struct task_info recent[RECENT_TASKS];
};

void event_encode(struct event_codec *codec, byte_vec *out, const struct event *event);

/* Into codec->event, whose CPU is left as it is. */
void event_decode(struct event_codec *codec, struct cursor *in);
