// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays an rt-app file once, and scores it by its logs. It leaves no process and no file behind. */
#pragma once

#include "replay/app.h"
#include "replay/supervisor.h"

/* Finds what would keep it from being played at this load, which is 0 if none is set. */
struct error *rtapp_check(const struct app *app, double load, int64_t scored_ns);

struct error *rtapp_play(const char *program, const struct app *app, int32_t ns_per_loop,
			 const struct supervision *supervision, struct outcome *outcome);

/* Times rt-app's busy loop on one CPU, in a quarter of a second. */
struct error *rtapp_calibrate(const char *program, uint32_t cpu, struct supervision supervision,
			      int32_t *ns_per_loop);
