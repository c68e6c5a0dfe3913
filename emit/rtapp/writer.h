// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a program as an rt-app file, or for a tool that reads a variant of that language. */
#pragma once

#include "emit/dialect.h"

char *write_rtapp(const struct program *program, const struct file_settings *settings);
char *write_lisa(const struct program *program, const struct file_settings *settings);
char *write_scxsim(const struct program *program, const struct file_settings *settings);

/* Whether it has so many threads that rt-app crashes, unless each task lists its CPUs. */
bool rtapp_needs_cpu_lists(const struct program *program, const struct dialect *dialect);
