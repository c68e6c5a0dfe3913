// SPDX-License-Identifier: GPL-2.0-or-later
/* The trace.bin that a command writes as it goes. An existing file is kept as FILE.old. */
#pragma once

#include "core/error.h"

struct trace_file {
	const char *name; /* for messages */
	char *path, *old_path;
	bool is_renamed; /* the earlier file is now at old_path */
	char *displaced; /* where the earlier FILE.old waits until the outcome is known */
	bool is_stdout;
	bool is_new;	    /* the file at `path` is this command's */
	bool must_be_whole; /* a part is not kept, whatever ends the command */
};

/* Finds the usual faults without touching anything. trace_file_deinit() is due in any case. */
struct error *trace_file_init(struct trace_file *file, const char *path);

/* Undoes a recording that ended before its first slices; otherwise the earlier FILE.old goes. */
void trace_file_deinit(struct trace_file *file);

/* Fails if the file or its backup would take the place of `input`, which may be "-". */
struct error *trace_file_spare_input(const struct trace_file *file, const char *input);

/* `context` is the struct trace_file. The caller closes the descriptor. */
struct error *trace_file_open(void *context, int *fd);

/* After a failure that left nothing worth keeping: puts back what was there before. */
void trace_file_undo(struct trace_file *file);
