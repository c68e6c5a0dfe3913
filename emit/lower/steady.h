// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes steady behaviour once. */
#pragma once

#include "model/program/program.h"

/* A phase that repeats a pattern, with times that hardly vary, becomes one turn of that pattern. */
void fold_steady_phases(struct component *component);
