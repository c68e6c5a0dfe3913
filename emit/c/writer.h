// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a program as one C file: its tables, and as much of reproducer/ as they use. */
#pragma once

#include "emit/dialect.h"

void rewrite_for_c(struct program *program, const struct file_settings *settings);
char *write_c(const struct program *program, const struct file_settings *settings);
