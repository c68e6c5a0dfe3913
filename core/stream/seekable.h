// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a pipe or a compressed file fit for reading at any offset. */
#pragma once

#include "core/error.h"

enum {
	FILE_HEAD_SIZE = 16
};

/* Judges a file by its first bytes: FILE_HEAD_SIZE of them or more, unless it is shorter. */
typedef struct error *head_check(const uint8_t *head, size_t size, const char *name);

/* Replaces such an *fd with a temporary copy of its plain contents. Closes it on failure. */
struct error *file_make_seekable(int *fd, const char *name, head_check *check, int64_t most_bytes);
