// SPDX-License-Identifier: GPL-2.0-or-later
/* Private temporary files, and small files read whole. */
#pragma once

#include "core/error.h"

/* A file in $TMPDIR that has no name, so nobody else can open it and nothing stays behind. */
struct error *file_temporary(int *fd);

struct error *file_write_temporary(int fd, const void *bytes, size_t size);

/* The text of a file, without a final newline, or NULL with errno set. The caller frees it. */
char *file_read_text(const char *path);

/*
 * Reads a user's text file, or standard input for "-". It stops soon after a NUL, which *whole_size
 * then reaches past. The caller frees the text.
 */
struct error *file_read_input(const char *path, const char *name, char **whole, size_t *whole_size);

/* Raises this process's limit on descriptors as far as it may go. */
void file_allow_many(void);

/* For CLEANUP(); a negative descriptor is left alone. */
void close_fd(const int *fd);
