// SPDX-License-Identifier: GPL-2.0-or-later
/* The trace.bin that a command writes as it goes. An existing file is kept as FILE.old. */
#pragma once

#include "core/error.h"

struct trace_file {
	const char *name; /* for messages */
	char *path;
	char *backup; /* where the earlier file now is */
	bool is_stdout;
	bool created;
};

/* Finds the usual faults without touching anything. trace_file_deinit() is due in any case. */
struct error *trace_file_init(struct trace_file *file, const char *path);
void trace_file_deinit(struct trace_file *file);

/* `context` is the struct trace_file. The caller closes the descriptor. */
struct error *trace_file_open(void *context, int *fd);

/* After a failure that left nothing worth keeping: puts back what was there before. */
void trace_file_undo(const struct trace_file *file);
