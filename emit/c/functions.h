// SPDX-License-Identifier: GPL-2.0-or-later
/* A task's steps, as a C function. */
#pragma once

#include "emit/c/symbols.h"

void print_task_function(FILE *out, const struct scope *scope, size_t number);
