// SPDX-License-Identifier: GPL-2.0-or-later
/* The rt-app that is installed here: which dialect it speaks, and how fast its loop is. */
#pragma once

#include "core/error.h"
#include "emit/dialect.h"

/* Sets errnum to ENOENT if there is no such program. */
struct error *rtapp_find_dialect(const char *program, enum dialect *dialect);

/* Takes a second or two. */
struct error *rtapp_calibrate(const char *program, double busy_cpus,
			      struct calibration *calibration);

/* Times a wake-up, for `scale` in struct costs. */
struct error *rtapp_time_costs(const char *program, double *scale);

/* A path by which this process can open the same file again. The caller frees it. */
char *descriptor_path(int fd);

/* The same for a child process: the descriptor stops being close-on-exec. */
char *inherited_path(int fd);
