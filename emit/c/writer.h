// SPDX-License-Identifier: GPL-2.0-or-later
/* A lowered program as one C file that needs only libc. See docs/c.md. */
#pragma once

#include "emit/dialect.h"

char *write_c(const struct program *program, const struct file_settings *settings);
