// SPDX-License-Identifier: GPL-2.0-or-later
/* Private temporary files, and small files read whole. */
#pragma once

#include "core/error.h"

/* A file in $TMPDIR that has no name, so nobody else can open it and nothing stays behind. */
struct error *file_temporary(int *fd);

struct error *file_write_temporary(int fd, const void *bytes, size_t size);

/* Judges a file by its first bytes: FILE_HEAD_SIZE of them, unless it is shorter. */
typedef struct error *head_check(const uint8_t *head, size_t size, const char *name);

enum {
	FILE_HEAD_SIZE = 16
};

/* If *fd is a pipe, replaces it with a temporary copy of its contents. Closes it on failure. */
struct error *file_make_seekable(int *fd, const char *name, head_check *check, int64_t most_bytes);

/* The text of a file, without a final newline, or NULL with errno set. The caller frees it. */
char *file_read_text(const char *path);

/* Raises this process's limit on descriptors as far as it may go. */
void file_allow_many(void);

/* For CLEANUP(); a negative descriptor is left alone. */
void close_fd(const int *fd);
