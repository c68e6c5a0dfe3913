// SPDX-License-Identifier: GPL-2.0-or-later
/* A task's steps, as rt-app's phases and events. */
#pragma once

#include "core/json.h"
#include "emit/names.h"

/* A component, and where it stands in the file: rt-app has one namespace for all resources. */
struct placed_component {
	const struct component *component;
	const struct task_name *names; /* of its tasks */
	size_t first_task, first_channel, first_mutex;
	const char *signal_key; /* the event that wakes a suspended task */
	bool follows_units;	/* `wlsynth run` is to follow each from its arrival */
};

json_object *phases_section(const struct placed_component *placed, size_t task,
			    const struct calibration *calibration);

/* rt-app's unit of time, in its 32 bits. */
json_object *json_microseconds(int64_t ns);
