// SPDX-License-Identifier: GPL-2.0-or-later
/* The events of an rt-app file, for app.c. */
#pragma once

#include "replay/app.h"

bool app_key_is_event(const char *key);

/* Appends an event to a phase of the app's last task. An error gives only the cause. */
struct error *app_add_event(struct app *app, struct app_phase *phase, const char *key,
			    json_object *value);

/* Reads a whole number from `least` to INT32_MAX. */
struct error *app_read_integer(const char *key, json_object *value, int32_t least, int32_t *number);
