// SPDX-License-Identifier: GPL-2.0-or-later
/* Has trace-cmd or perf print its own binary file, so that a fault stays in their process. */
#pragma once

#include <sys/types.h>

#include "tracer/import/forms.h"

/* All zeroes is none. */
struct converter {
	const char *program;
	const char *name; /* of the file */
	pid_t pid;
	int output, log;
};

/* `stream` reads `fd`, and nothing has been taken from it. The text then comes from `output`. */
struct error *converter_start(struct converter *converter, enum form form, struct stream *stream,
			      int fd);

/* Once its output has ended: fails if the program did. */
struct error *converter_finish(struct converter *converter);
void converter_deinit(struct converter *converter);
