// SPDX-License-Identifier: GPL-2.0-or-later
/* Builds and plays a C file that emit wrote. It scores itself. */
#pragma once

#include "replay/json_file.h"
#include "replay/supervisor.h"

struct reproducer {
	const char *name; /* for messages */
	char *folder, *program;
	json_object *description;
	const char *unit;
	double traced_per_s, turn_ns;
	double seconds; /* for how long it plays unless told; negative for ever */
	bool open_loop, has_latency, periodic;
	bool times_itself;
	bool starts_processes; /* while it plays */
};

/* Uses $CC, or else cc. reproducer_deinit() is due even after a failure. */
struct error *reproducer_build(struct reproducer *reproducer, const char *source, const char *name);
void reproducer_deinit(struct reproducer *reproducer);

struct error *reproducer_play(const struct reproducer *reproducer,
			      const struct supervision *supervision, struct outcome *outcome);
