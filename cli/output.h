// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a command's result goes: standard output, or a file that changes only on success. */
#pragma once

#include <stdio.h>

#include "core/error.h"

struct output {
	FILE *stream;
	const char *name; /* for messages */
	char *target;	  /* the regular file that `temporary` will replace */
	char *temporary;
};

/* True of NULL and "-". */
bool output_is_stdout(const char *path);
struct error *output_unwritable(const char *name, int errnum);

/* output_deinit() is due even after a failure. */
struct error *output_open(struct output *output, const char *path);
struct error *output_commit(struct output *output);

/* For commands that write nowhere else. */
struct error *output_flush_stdout(void);

/* Discards a file that was not committed. */
void output_deinit(struct output *output);

/* Whether `path` is the regular file that is read as `input`, which may be "-". */
bool output_is_input(const char *path, const char *input);
struct error *output_spare_input(const char *path, const char *input);

/* Spares the input, fails as output_open() would, and leaves nothing behind: for use before long
 * work. */
struct error *output_check(const char *path, const char *input);
