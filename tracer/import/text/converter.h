// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs trace-cmd or perf to print a binary trace as text. A crash stays in the child. */
#pragma once

#include <sys/types.h>

#include "tracer/import/file_format.h"

/* All zeroes means that none is running. */
struct converter {
	const char *program;
	const char *name; /* of the file */
	pid_t pid;
	int output, log;
};

/* `stream` reads `fd`, and nothing has been taken from it. The text then comes from `output`. */
struct error *converter_start(struct converter *converter, enum file_format format,
			      struct stream *stream, int fd);

/* Once its output has ended: fails if the program did. */
struct error *converter_finish(struct converter *converter);
void converter_deinit(struct converter *converter);
