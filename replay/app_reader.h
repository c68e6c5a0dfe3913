// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads and checks the tasks and marks of an rt-app file. */
#pragma once

#include "replay/app.h"

/* Takes over the root. app_deinit() is due even after a failure. */
struct error *app_read(struct app *app, json_object *root, const char *name);
